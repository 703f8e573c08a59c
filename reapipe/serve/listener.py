"""Put an ASGI application on a port."""

import asyncio
import socket
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import uvicorn

from reapipe.refusal import Refusal
from reapipe.serve.app import App
from reapipe.serve.connection import Connection
from reapipe.serve.ui.policy import CONFINING

_GRACE_SECONDS = 2
_BACKLOG = 4096
_OPEN_FILES = 65_536


class _Server(uvicorn.Server):
    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Signals are the caller's: uvicorn would die by them before anything could be reported."""
        yield


def bind(host: str, port: int) -> socket.socket:
    """A listening socket. `::` takes IPv4 too."""
    host = host.removeprefix("[").removesuffix("]")
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        both = host == "::" and socket.has_dualstack_ipv6()
        listener = socket.create_server((host, port), family=family, backlog=_BACKLOG, dualstack_ipv6=both)
    except (OSError, TypeError, UnicodeError) as error:
        cause = f"Cannot listen on {host} port {port}: {str(getattr(error, 'strerror', error)).partition(' (')[0]}."
        raise Refusal("serve", "configuration_invalid", cause, "Choose another --host or --port.") from error
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def allow_many_connections() -> None:
    """Shells commonly allow 1,024 open files, and one training step has as many agents."""
    if sys.platform != "win32":
        import resource

        now, most = resource.getrlimit(resource.RLIMIT_NOFILE)
        if 0 <= now < (wanted := _OPEN_FILES if most == resource.RLIM_INFINITY else min(most, _OPEN_FILES)):
            with suppress(ValueError, OSError):
                resource.setrlimit(resource.RLIMIT_NOFILE, (wanted, most))


def url_of(listener: socket.socket) -> str:
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"


async def listen(app: App, listener: socket.socket, stopping: asyncio.Event, *, ui: bool = False) -> None:
    """Serve until `stopping` is set, then let requests that are under way finish. `ui` readies it for pages."""
    config = uvicorn.Config(
        app,
        interface="asgi3",
        http=Connection,
        lifespan="off",
        ws="wsproto" if ui else "none",
        headers=CONFINING if ui else None,
        log_config=None,
        access_log=False,
        proxy_headers=False,
        server_header=False,
        backlog=_BACKLOG,
        timeout_keep_alive=120,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    server = _Server(config)
    serving = asyncio.ensure_future(server.serve([listener]))
    stopped = asyncio.ensure_future(stopping.wait())
    await asyncio.wait([serving, stopped], return_when=asyncio.FIRST_COMPLETED)
    server.should_exit = True
    stopped.cancel()
    try:
        await serving
    except OSError as error:
        raise Refusal("serve", "resource_constraint", f"The listener failed: {error.strerror}.") from error
