import pytest

from readmark.importers.store import job
from tests.importing.store.old_site import OldSite


@pytest.fixture
def old(site, monkeypatch):
    """Its batches are so small that topics span several."""
    monkeypatch.setattr(job, "BATCH", 3)
    return OldSite(site)
