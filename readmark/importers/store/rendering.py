"""From a reader's text to all that is stored of it. This is most of an import's work."""

import asyncio
import gc
import html
import multiprocessing
import os
import re
import signal
import threading
from collections import deque
from collections.abc import AsyncIterator, Callable, Sequence
from concurrent.futures import ProcessPoolExecutor
from concurrent.futures.process import BrokenProcessPool
from typing import Any, NamedTuple, TypeVar

from readmark.core import markup
from readmark.core.errors import SetupError
from readmark.importers.store import fitting
from readmark.services.search import entries as search_entries

T = TypeVar("T")

# More would only wait for the database.
_MOST_WORKERS = 4
# So few take less time than starting a worker.
_TEXTS_IN_PLACE = 500

LOCAL_LINK = re.compile(r'(<a href|<img src)="(/(?!/)[^"]*)"')


class Text(NamedTuple):
    body: str
    html: str
    # For the search index.
    terms: str
    has_local_links: bool


# A record's text, and the title that is searched along with it. None where nothing is searched.
Raw = tuple[Any, str | None]


def render(to_markdown: Callable[[Any], str], language: str, raw: Sequence[Raw]) -> list[Text]:
    return [text_of(to_markdown(text), title, language) for text, title in raw]


def text_of(markdown: str, title: str | None, language: str) -> Text:
    body = fitting.storable(markdown)
    if not body.strip():
        # A topic stays, even if its opening post says nothing.
        body = re.sub(r"[!-/:-@\[-`{-~]", r"\\\g<0>", title or "")
    made = markup.to_imported_html(body) or f"<pre>{html.escape(body, quote=False)}</pre>\n"
    terms = "" if title is None else search_entries.terms(title, made, language)
    return Text(body, made, terms, '="/' in made)


async def in_order(
    to_markdown: Callable[[Any], str], language: str, asked: AsyncIterator[tuple[T, list[Raw]]]
) -> AsyncIterator[tuple[T, list[Text]]]:
    """Workers render the next batches while the caller stores one."""
    workers = min(os.cpu_count() or 1, _MOST_WORKERS)
    pool = ProcessPoolExecutor(workers, multiprocessing.get_context("spawn"), _start_worker)
    ahead: deque[tuple[T, asyncio.Future[list[Text]]]] = deque()
    try:
        async for batch, raw in asked:
            if not ahead and len(raw) <= _TEXTS_IN_PLACE:
                yield batch, render(to_markdown, language, raw)
                continue
            ahead.append((batch, _submit(pool, to_markdown, language, raw)))
            if len(ahead) > workers:
                batch, texts = ahead.popleft()
                yield batch, await texts
        while ahead:
            batch, texts = ahead.popleft()
            yield batch, await texts
    except BrokenProcessPool:
        raise SetupError(
            "A process that formats posts has ended, perhaps for lack of memory."
            " Run the same command again to go on."
        ) from None
    finally:
        for _, texts in ahead:
            texts.cancel()
        pool.shutdown(wait=not ahead, cancel_futures=True)


def _submit(pool: ProcessPoolExecutor, *arguments: Any) -> "asyncio.Future[list[Text]]":
    # A worker that this starts inherits the mask, so Ctrl-C stops only the command.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        return asyncio.wrap_future(pool.submit(render, *arguments))
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _start_worker() -> None:
    # Or the collector would go through the caches of words again and again.
    gc.set_threshold(50_000)
    threading.Thread(target=_end_with_parent, daemon=True).start()


def _end_with_parent() -> None:
    """A worker would otherwise outlive a command that is killed."""
    parent = multiprocessing.parent_process()
    assert parent
    parent.join()
    os._exit(1)
