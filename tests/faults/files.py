"""Files that are uploaded and posted amid the faults. Each must come down whole at the end."""

import json
from io import BytesIO

from PIL import Image

from tests.support.people import Failed
from tests.uploads.support import drawn, fetch, upload

_MOST_BYTES = 100_000
# Below a member's daily quota, with room for those that are sent again.
_MOST_FILES = 400


class Files:
    def __init__(self, crowd):
        self._crowd = crowd
        # By their addresses: a download's bytes, or a picture's size.
        self._posted = {}

    async def attach(self, writer):
        """One in twenty is a picture, which takes a process of its own."""
        crowd, random = self._crowd, self._crowd.random
        if len(self._posted) == _MOST_FILES:
            return
        if random.random() < 0.05:
            expected = random.randint(20, 900), 30
            content = drawn(size=expected)
        else:
            content = expected = b"File " + random.randbytes(random.randrange(_MOST_BYTES))
        file = await crowd.insist(writer, lambda person: upload(person, content))
        await crowd.post(writer, f"with {file['markdown']}")
        self._posted[file["url"]] = expected
        crowd.tally["uploads"] += 1

    async def settle(self, reader):
        whole = 0
        for url, expected in self._posted.items():
            got = await self._crowd.insist(reader, lambda person, url=url: _download(person, url))
            whole += got == expected
        return {"uploads lost or damaged": len(self._posted) - whole}


async def _download(person, url):
    status, headers, body = await fetch(person, url)
    if status == 503:
        raise Failed(json.loads(body)["errors"])
    if headers["Content-Type"].startswith("image/"):
        return Image.open(BytesIO(body)).convert("RGB").size
    return body
