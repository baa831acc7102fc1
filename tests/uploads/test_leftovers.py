"""Nothing of a file stays behind, whatever cuts its upload short."""

import asyncio

import aiohttp
import pytest

from readmark.services.uploads import storage
from tests.support.local import run_errands
from tests.support.people import PASSWORD, Site, failure
from tests.support.processes import Server
from tests.uploads.support import stored_files, upload


async def test_a_file_that_arrives_as_its_uploader_is_erased_is_not_kept(site, monkeypatch):
    ada, put = await site.member("Ada"), storage.put
    arrived, may_go_on = asyncio.Event(), asyncio.Event()

    async def put_late(*arguments):
        arrived.set()
        await may_go_on.wait()
        await put(*arguments)

    monkeypatch.setattr(storage, "put", put_late)
    sending = asyncio.create_task(upload(ada))
    await arrived.wait()
    await ada.mutate("eraseAccount", password=PASSWORD)
    await run_errands()
    may_go_on.set()
    assert (await failure(sending)).code == "UNAUTHENTICATED"
    assert (stored_files(site), await site.rows("upload")) == ([], 0)


async def test_a_server_removes_what_a_killed_one_had_received_and_spares_a_running_one_s(tmp_path):
    (temporary := tmp_path / "temporary").mkdir()
    may_end = asyncio.Event()

    def server(name):
        return Server({"READMARK_DATA_DIR": str(tmp_path / name), "TMPDIR": str(temporary)})

    async def slowly():
        yield b"x" * 1_000_000
        await may_end.wait()

    async def until_under_way(count):
        async with asyncio.timeout(60):
            while len(list(temporary.glob("*/sent"))) != count:  # noqa: ASYNC110
                await asyncio.sleep(0.05)

    with server("killed") as killed, server("running") as running:
        async with Site(killed.url) as first, Site(running.url) as second:
            lost, kept = [
                asyncio.create_task(upload(await site.member("Ada"), slowly()))
                for site in (first, second)
            ]
            await until_under_way(2)
            killed.kill()
            with pytest.raises(aiohttp.ClientError):
                await lost
            killed.start()
            await until_under_way(1)
            may_end.set()
            assert (await kept)["bytes"] == 1_000_000
    assert list(temporary.iterdir()) == []
