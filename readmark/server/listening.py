"""The socket that clients connect to."""

import os
import resource
import socket
from contextlib import suppress

from readmark.core import limits
from readmark.core.errors import SetupError

BACKLOG = 4096
_UNANSWERED_MILLISECONDS = 60_000


def listen(host: str, port: int) -> socket.socket:
    host = host.strip("[]")
    is_ipv6 = ":" in host
    family = socket.AF_INET6 if is_ipv6 else socket.AF_INET
    try:
        address = socket.getaddrinfo(host, port, family, socket.SOCK_STREAM)[0][4]
        listener = socket.create_server(
            address, family=family, backlog=BACKLOG, dualstack_ipv6=host == "::"
        )
    except (OSError, ValueError) as error:
        number = getattr(error, "errno", None) or 0
        cause = os.strerror(number) if number > 0 else getattr(error, "strerror", None) or error
        raise SetupError(
            f"Cannot listen on {_place(host, port)}: {cause}. Choose another --host or --port."
        ) from None
    if hasattr(socket, "TCP_USER_TIMEOUT"):
        # Connections inherit it. Linux would repeat a heartbeat to a dead peer for 15 minutes.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_USER_TIMEOUT, _UNANSWERED_MILLISECONDS)
    return listener


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    return "http://" + _place({"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host), port)


def raise_open_files_limit() -> None:
    """Each connection is an open file, and the usual soft limit is 1,024."""
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    wanted = 4 * limits.CONNECTIONS_PER_PROCESS
    allowed = wanted if hard == resource.RLIM_INFINITY else min(wanted, hard)
    if 0 <= soft < allowed:
        # macOS has a ceiling below the hard limit that it reports.
        with suppress(ValueError):
            resource.setrlimit(resource.RLIMIT_NOFILE, (allowed, hard))


def _place(host: str, port: int) -> str:
    return f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
