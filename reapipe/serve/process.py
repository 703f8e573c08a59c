"""A server's life as a process: announce, serve until a signal, report, and choose the exit status."""

import asyncio
import gc
import json
import logging
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager

from msgspec.structs import replace

from reapipe.episodes.loading import Served
from reapipe.episodes.session import Session
from reapipe.refusal import Refusal
from reapipe.serve.app import App
from reapipe.serve.dispatcher import Dispatcher
from reapipe.serve.guard import Guard
from reapipe.serve.log import logging_to_stderr
from reapipe.serve.options import Options
from reapipe.serve.site import MCP_PATH
from reapipe.serve.ui.hosts import Hosts
from reapipe.serve.wire import Routes

_log = logging.getLogger(__name__)
_GARBAGE_THRESHOLDS = 2000, 10, 10

Mount = Callable[[Sequence[Served], Options, asyncio.Event], Routes]
"""Makes a server's routes. The event is set when the server is stopping."""


def run(environments: Sequence[Served], options: Options, mount: Mount = Dispatcher) -> int:
    """Serve until SIGINT, SIGTERM or the end of stdin, print the stopped document, and return the exit status."""
    options = options.completed(os.environ)
    environments = _as_chosen(environments, options)
    with logging_to_stderr(options.log_level or "info", as_json=options.json):
        for served in environments:
            if served.state.get("reason") == "unavailable":
                facts = {"name": served.name, "code": served.state["code"], "message": served.state["message"]}
                _log.warning("The state is unavailable, so every tool replays", extra={"facts": facts})
            for notice in served.interface.ui.warnings if served.interface else ():
                _log.warning(notice.message, extra={"facts": {"name": served.name, "code": notice.code}})
        gc.freeze()  # the model and its recordings live as long as the process, so no collection need visit them
        gc.set_threshold(*_GARBAGE_THRESHOLDS)  # a build in this process has raised them
        with asyncio.Runner(loop_factory=_new_loop) as runner:
            return runner.run(_over_stdio(*environments) if options.stdio else _over_http(environments, options, mount))


@contextmanager
def on_signals(handle: Callable[[signal.Signals], object]) -> Iterator[None]:
    """Call `handle` for SIGINT and SIGTERM."""
    previous = {
        number: signal.signal(number, lambda received, _frame: handle(signal.Signals(received)))
        for number in (signal.SIGINT, signal.SIGTERM)
    }
    try:
        yield
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)


def _as_chosen(environments: Sequence[Served], options: Options) -> list[Served]:
    names = [served.name for served in environments]
    if len(names) > 1 and (options.stdio or options.name):
        cause = f"{'--stdio' if options.stdio else 'A name'} is for one environment, and {len(names)} were given."
        raise Refusal("serve", "configuration_invalid", cause)
    if options.stdio and environments[0].interface:
        raise Refusal("serve", "configuration_invalid", "--stdio carries MCP alone, so it cannot go with --ui.")
    if twice := next((name for name in names if names.count(name) > 1), None):
        cause = f"Two environments are called {twice!r}."
        raise Refusal("serve", "configuration_invalid", cause, "Build one of them with another --name.")
    return [_with_options(served, options) for served in environments]


def _with_options(served: Served, options: Options) -> Served:
    catalog = served.catalog.presented(
        answers=options.answers, limit=options.max_result_bytes, all_arguments=options.all_arguments
    )
    return replace(served, name=options.name or served.name, catalog=catalog).with_strict(options.strict)


async def _over_http(environments: Sequence[Served], options: Options, mount: Mount) -> int:
    from reapipe.serve.listener import allow_many_connections, bind, listen, url_of

    allow_many_connections()
    loop, stopping = asyncio.get_running_loop(), asyncio.Event()
    served, names = environments[0], [served.name for served in environments]
    received: list[signal.Signals] = []

    def stop(number: signal.Signals) -> None:
        received.append(number)
        loop.call_soon_threadsafe(stopping.set)

    with on_signals(stop), bind(options.host or "127.0.0.1", options.port or 0) as listener:
        base = url_of(listener)
        ui = Hosts(options.ui_origin) if served.interface else None
        hosts = (*options.allow_hosts, *names, options.host or "", ui.glob if ui else "")
        guard = Guard(listener.getsockname()[0], hosts, options.allow_origins)
        facts = {"url": base + MCP_PATH, "name": served.name, "tools": len(served.catalog.tools)}
        facts |= ({"http": base} if options.http else {}) | ({"environments": names} if names[1:] else {})
        facts |= {"browser_url": ui.origin_of(served.name, base)} if ui else {}
        _log.info("MCP transport listening", extra={"facts": facts})
        app = App(mount(environments, options, stopping), guard, max(each.max_state_bytes for each in environments))
        await listen(app, listener, stopping, ui=bool(ui))
        print(_stopped(served, received[0], base + MCP_PATH), flush=True)
    return 128 + received[0]


async def _over_stdio(served: Served) -> int:
    loop = asyncio.get_running_loop()

    def leave(number: signal.Signals) -> None:
        print(_stopped(served, number), file=sys.stderr, flush=True)
        os._exit(128 + number)  # the SDK reads stdin in a thread that nothing can interrupt

    with on_signals(lambda number: loop.call_soon_threadsafe(leave, number)):
        from reapipe.serve.sdk import serve_stdio

        facts = {"name": served.name, "tools": len(served.catalog.tools)}
        _log.info("MCP transport reading stdin", extra={"facts": facts})
        await serve_stdio(Session(served))
    print(_stopped(served, None), file=sys.stderr, flush=True)
    return 0


def _stopped(served: Served, cause: signal.Signals | None, url: str | None = None) -> str:
    facts = {"name": served.name, "url": url, "tool_count": len(served.catalog.tools), "state": served.state}
    return json.dumps({"status": "stopped", "signal": cause and cause.name, **facts})


def _new_loop() -> asyncio.AbstractEventLoop:
    if sys.platform == "win32":
        return asyncio.new_event_loop()
    import uvloop

    return uvloop.new_event_loop()
