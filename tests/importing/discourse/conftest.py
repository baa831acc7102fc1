import pytest

from readmark.importers.discourse import report
from readmark.importers.discourse.source import opened
from readmark.importers.store.run import store


@pytest.fixture
def move_in(site, tmp_path):
    """Imports a backup, and returns the report."""

    def unshown(*_):
        pass

    async def move_in(backup, name="backup.tar.gz"):
        with opened(backup.write(tmp_path / name), site.runtime.settings, unshown) as source:
            outcome = await store(site.runtime, source, unshown)
            return "\n".join(report.lines(source, outcome, dry_run=False))

    return move_in
