import pytest


@pytest.fixture
def databases(sqlite_databases):
    """Nothing about connections and headers depends on the kind of database."""
    return sqlite_databases
