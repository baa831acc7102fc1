"""Which file an address in a post means, and whether that post may show it."""

import posixpath
import re
import sqlite3

from readmark.importers import records
from readmark.importers.discourse import links
from readmark.importers.discourse.backup import Backup
from readmark.importers.discourse.bodies import Text
from readmark.importers.discourse.site import Keys

_SHA1 = re.compile(r"[0-9a-f]{40}")
# Only a post with the same readers may show a secure upload.
_IS_BESIDE = """SELECT 1 FROM posts p JOIN topics t ON t.id = p.topic_id, topics here
    WHERE p.id = ?1 AND here.id = ?2 AND (t.id = here.id OR t.category_id = here.category_id)
    AND p.id NOT IN (SELECT id FROM withdrawn_post)
    AND t.id NOT IN (SELECT id FROM withdrawn_topic)"""


class Uploads:
    def __init__(self, backup: Backup, keys: Keys) -> None:
        self._backup, self._keys = backup, keys
        self._metadata = backup.pairs("SELECT name, value FROM backup_metadata")
        backup.run("""CREATE INDEX upload_by_sha1 ON uploads (sha1);
            CREATE INDEX upload_by_url ON uploads (url)""")
        # Those below 1 are Discourse's own logos.
        for row in backup.rows("SELECT url FROM uploads WHERE id > 0"):
            if not backup.file(row["url"]):
                is_remote = _is_remote(row["url"])
                where = "are on S3 and stay links to it" if is_remote else "are not in the backup"
                backup.left_out[f"uploads whose files {where}"] += 1

    def in_text(self, raw: str, topic_id: int) -> Text:
        names = map(links.upload_name, links.UPLOAD.finditer(raw))
        rows = {name: row for name in names if (row := self._named(name))}
        return Text(
            raw,
            uploads={name: self._shown(row, topic_id) for name, row in rows.items()},
            lacks_files=not all(self._backup.file(row["url"]) for row in rows.values()),
        )

    def address(self, upload_id: int | None) -> str | None:
        row = next(self._backup.rows("SELECT * FROM uploads WHERE id = ?", upload_id), None)
        return _addresses(row)[0] if row and self._backup.file(row["url"]) else None

    def upload(self, address: str) -> records.Upload | None:
        found = links.UPLOAD.search(address)
        row = found and self._named(links.upload_name(found))
        if not row or not (file := self._backup.file(row["url"])):
            return None
        key, owner = self._keys.of("upload", row["id"]), self._keys.person(row["user_id"])
        name = row["original_filename"] or posixpath.basename(row["url"])
        return records.Upload(key, name, file, owner, row["created_at"] or 0, _addresses(row))

    def _named(self, name: str) -> sqlite3.Row | None:
        query = "SELECT * FROM uploads WHERE sha1 = ?1 OR url = ?1 ORDER BY id"
        return next(self._backup.rows(query, name), None)

    def _shown(self, row: sqlite3.Row, topic_id: int) -> str:
        guard = row["secure"] and row["access_control_post_id"]
        if guard and not self._backup.value(_IS_BESIDE, guard, topic_id):
            return ""
        url: str = row["url"]
        if self._backup.file(url) or not _is_remote(url):
            return _addresses(row)[0]
        bucket, cdn = (self._metadata.get(name) for name in ("s3_base_url", "s3_cdn_url"))
        url = url.replace(bucket, cdn, 1) if bucket and cdn else url
        return f"https:{url}" if url.startswith("//") else url


def _is_remote(url: str) -> bool:
    return url.startswith(("//", "http"))


def _addresses(row: sqlite3.Row) -> list[str]:
    own = [] if _is_remote(row["url"]) else [row["url"]]
    if not _SHA1.fullmatch(row["sha1"] or ""):
        return own or [""]
    return [links.short_address(row["sha1"]) + posixpath.splitext(row["url"])[1], *own]
