"""Several processes that accept from one socket, and the parent that keeps them running."""

import logging
import multiprocessing
import signal
import socket
import sys
import time
from collections.abc import Callable
from contextlib import suppress
from multiprocessing.connection import Connection, wait

from readmark.core.errors import ReadmarkError, SetupError

log = logging.getLogger(__name__)

# Serves on the socket until it is told to stop, and calls the function once it is ready.
Work = Callable[[socket.socket, Callable[[], None]], None]

_RETRY_SECONDS = 1
_STOP_SECONDS = 28
_processes = multiprocessing.get_context("spawn")


class _Worker:
    def __init__(self, work: Work, listener: socket.socket) -> None:
        self._report, writer = _processes.Pipe(duplex=False)
        self.process = _processes.Process(target=_run, args=(work, listener, writer))
        # Inherited, so that Ctrl-C draws no traceback from a worker that is still importing.
        previous = signal.signal(signal.SIGINT, signal.SIG_IGN)
        self.process.start()
        signal.signal(signal.SIGINT, previous)
        writer.close()

    def wait_until_ready(self) -> str | None:
        """Returns the reason if it failed to start."""
        with self._report, suppress(EOFError):
            failure: str | None = self._report.recv()
            return failure
        return "A worker ended before it was ready."


def supervise(work: Work, listener: socket.socket, count: int, ready: Callable[[], None]) -> None:
    """Returns after SIGTERM or Ctrl-C, once every worker has finished its requests."""
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        workers = [_Worker(work, listener) for _ in range(count)]
        for worker in workers:
            if failure := worker.wait_until_ready():
                raise SetupError(failure)
        ready()
        while True:
            _replace_ended(workers, work, listener)
    except KeyboardInterrupt:
        pass
    finally:
        for number in signal.SIGTERM, signal.SIGINT:
            signal.signal(number, signal.SIG_IGN)
        listener.close()
        _stop_workers()


def _replace_ended(workers: list[_Worker], work: Work, listener: socket.socket) -> None:
    ended = wait([worker.process.sentinel for worker in workers])
    for number, worker in enumerate(workers):
        if worker.process.sentinel in ended:
            worker.process.join()
            pid, status = worker.process.pid, worker.process.exitcode
            log.warning("Worker %s ended with status %s, so another starts", pid, status)
            workers[number] = _Worker(work, listener)
            if failure := workers[number].wait_until_ready():
                log.error("%s", failure)
                time.sleep(_RETRY_SECONDS)


def _stop_workers() -> None:
    processes, deadline = multiprocessing.active_children(), time.monotonic() + _STOP_SECONDS
    for process in processes:
        process.terminate()
    for process in processes:
        process.join(max(0, deadline - time.monotonic()))
        process.kill()


def _run(work: Work, listener: socket.socket, report: "Connection[str | None, None]") -> None:
    def tell(failure: str | None = None) -> None:
        with suppress(BrokenPipeError):
            report.send(failure)

    try:
        work(listener, tell)
    except (SetupError, ReadmarkError) as error:
        tell(str(error))
        sys.exit(1)
