"""Playwright keeps every tab visible, so this speaks to a Chromium of its own directly."""

import os
import shutil
import subprocess
from contextlib import contextmanager
from itertools import count

from tests.browser.windows import FLAGS
from tests.support.programs import free_port, is_listening, kill_with_children, wait_for


@contextmanager
def chromium_with_real_tabs(profile):
    """Yields the address of its DevTools protocol."""
    chromium, port = shutil.which("chromium"), free_port()
    command = [chromium, "--headless", *FLAGS, f"--user-data-dir={profile}"]
    command += [f"--remote-debugging-port={port}", *["--no-sandbox"] * (os.geteuid() == 0)]
    process = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    try:
        wait_for(lambda: is_listening(port), "Chromium")
        yield f"http://127.0.0.1:{port}"
    finally:
        kill_with_children(process)


class Tab:
    def __init__(self, socket):
        self._socket, self._ids = socket, count()

    @classmethod
    async def open(cls, http, browser):
        """It comes to the front."""
        target = await (await http.put(f"{browser}/json/new")).json()
        return cls(await http.ws_connect(target["webSocketDebuggerUrl"]))

    async def send(self, method, **params):
        await self._socket.send_json({"id": next(self._ids), "method": method, "params": params})
        while "id" not in (answer := await self._socket.receive_json()):
            pass
        return answer.get("result")

    async def evaluate(self, expression):
        """None while the tab is between two pages."""
        answer = await self.send("Runtime.evaluate", expression=expression, awaitPromise=True)
        return answer and answer["result"].get("value")
