import pytest

from tests.support.programs import Postgres, postgres_folder


@pytest.fixture(scope="module")
def own_postgres():
    """A server that the test may stop."""
    if postgres_folder() is None:
        pytest.skip("PostgreSQL is not installed")
    with Postgres() as server:
        yield server
