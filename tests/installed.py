"""Runs the main job on an installed `readmark` command, whose path is the argument."""

import asyncio
import re
import sys
import tempfile

from tests import test_main_job
from tests.support import processes
from tests.support.people import BROWSER, PASSWORD, Site
from tests.support.streams import TRANSPORTS


async def check_page(site, path):
    headers = {"Accept": "text/html", "User-Agent": BROWSER}
    page = await site.http.get(site.url + path, headers=headers, raise_for_status=True)
    assets = re.findall(r'"(/assets/[^"]+)"', await page.text())
    assert assets, f"{path} is not the built web client"
    for asset in assets:
        assert await (await site.http.get(site.url + asset, raise_for_status=True)).read()


async def main(command, folder):
    processes.COMMAND, processes.ROOT = [command], folder
    environment = {"READMARK_DATA_DIR": folder}
    processes.run_readmark(environment, "create-admin", "Admin", stdin=PASSWORD).check_returncode()
    with processes.Server(environment) as server:
        async with Site(server.url) as site:
            admin = await site.log_in("Admin")
            forum = await admin.create_forum()
            for transport in TRANSPORTS:
                await test_main_job.test_a_guest_hears_of_a_reply_and_clears_it_by_reading(
                    site, admin, forum, transport
                )
            for path in "/", "/graphql":
                await check_page(site, path)
            script = await site.http.get(f"{site.url}/embed.js", raise_for_status=True)
            assert "readmark-thread" in await script.text()
            for language, word in ("ru", "ссылка"), ("zh-CN", "链接"):
                headers = {"Accept-Language": language}
                refusal = await site.http.post(f"{site.url}/unsubscribe", headers=headers)
                assert word in await refusal.text(), f"The catalogue for {language} is missing"
        assert server.stop() == 0, server.output


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as data:
        asyncio.run(main(sys.argv[1], data))
