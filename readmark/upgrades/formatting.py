"""Formats stored posts and messages as new ones are. None counts as edited, and nobody is told."""

import re
from contextlib import suppress

from readmark.core.errors import BadInput
from readmark.core.markup import to_html
from readmark.importers.stackexchange import shorthand
from readmark.models.database import Sql
from readmark.services.content import markdown, mention_links

FORMAT = 2

_BATCH = 500
_CREDIT = re.compile(r"\*From \[([\w.-]+)\]\(https://\1/q/\d+\), under CC BY-SA\.\*")

# With the question that they were imported under, whose last line names the site.
_COMMENTS = Sql("""
    SELECT p.id, p.body, q.body FROM post p
    JOIN topic t ON t.id = p.topic_id JOIN post q ON q.id = t.opening_post_id
    WHERE p.id > :after AND p.import_key LIKE :keys AND p.body LIKE '%[%' AND p.edited_at IS NULL
    ORDER BY p.id LIMIT :size""")
_SET_BODY = Sql("UPDATE post SET body = :body WHERE id = :id")


async def run() -> None:
    await _expand_short_links()
    for table in "post", "message":
        await _format(table)


async def _expand_short_links() -> None:
    after = 0
    while rows := await _COMMENTS.rows(after=after, size=_BATCH, keys="se:comment:%"):
        for post_id, body, question in rows:
            if credit := _CREDIT.search(question):
                await _SET_BODY.run(id=post_id, body=shorthand.expand(body, credit[1]))
        after = rows[-1][0]


async def _format(table: str) -> None:
    is_imported = "import_key IS NOT NULL" if table == "post" else "FALSE"
    page = Sql(f"""
        SELECT id, body, body_html, {is_imported} FROM {table}
        WHERE id > :after ORDER BY id LIMIT :size""")
    store = Sql(f"UPDATE {table} SET body_html = :html WHERE id = :id")
    after = 0
    while rows := await page.rows(after=after, size=_BATCH):
        changed = {
            row_id: html
            for row_id, body, old, is_foreign in rows
            if (html := await _html(body, is_foreign)) != old
        }
        for row_id, html in changed.items():
            await store.run(id=row_id, html=html)
        after = rows[-1][0]


async def _html(body: str, is_imported: bool) -> str:
    html = to_html(body)
    if markdown.NAMES_A_LANGUAGE.search(body):
        with suppress(BadInput):  # An imported post may be past the limits.
            html = await markdown.formatted(body, address="")
    # An imported post names the people of its own site.
    return html if is_imported else await mention_links.add(html)
