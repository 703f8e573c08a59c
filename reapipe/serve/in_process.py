"""Reach an episode from code that speaks HTTP: through an httpx transport, or at a URL in this process."""

import asyncio
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from math import inf
from typing import NamedTuple, Self

import httpx

from reapipe.episodes.episode import Episode
from reapipe.episodes.loading import Served
from reapipe.serve import application
from reapipe.serve.app import App
from reapipe.serve.dispatcher import Dispatcher
from reapipe.serve.listener import bind, listen, url_of
from reapipe.serve.management import prefix_of
from reapipe.serve.options import Options
from reapipe.serve.wire import Incoming


def transport_of(episode: Episode) -> httpx.MockTransport:
    """A transport, sync and async, that answers the application's routes from the episode, whatever the host."""

    def answer(request: httpx.Request) -> httpx.Response:
        path, _, query = request.url.raw_path.partition(b"?")
        headers = [(name.lower(), value) for name, value in request.headers.raw]
        scope = {"method": request.method, "scheme": request.url.scheme, "query_string": query, "headers": headers}
        reply = application.answer(episode, Incoming(scope, dict(headers), request.content, path.decode()))
        _, body = reply.framed(request.method)
        return httpx.Response(reply.status, headers=reply.headers, content=body)

    return httpx.MockTransport(answer)


class Urls(NamedTuple):
    base: str
    browser: str | None
    """None unless the web interface is loaded."""


class BackgroundServer:
    """A server on loopback, in a thread of this process, for episodes that its owner holds too."""

    def __init__(self, served: Served) -> None:
        self._stopping = asyncio.Event()
        self._dispatcher = Dispatcher([served], Options(http=True, idle_seconds=inf), self._stopping)
        self._app = App(self._dispatcher, max_state_bytes=served.max_state_bytes)

    def __enter__(self) -> Self:
        self._listener, self._loop = bind("127.0.0.1", 0), asyncio.new_event_loop()
        serving = listen(self._app, self._listener, self._stopping, ui=bool(self._dispatcher.origins))
        self._url = url_of(self._listener)
        self._thread = threading.Thread(target=self._loop.run_until_complete, args=(serving,), daemon=True)
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._loop.call_soon_threadsafe(self._stopping.set)
        self._thread.join()
        self._loop.close()
        self._listener.close()

    @contextmanager
    def mounted(self, episode: Episode) -> Iterator[Urls]:
        """The episode's URLs, until the block ends."""
        key, urls = asyncio.run_coroutine_threadsafe(self._add(episode), self._loop).result()
        try:
            yield urls
        finally:
            self._loop.call_soon_threadsafe(self._dispatcher.episodes.close, key)

    async def _add(self, episode: Episode) -> tuple[str, Urls]:
        key, origins = self._dispatcher.episodes.add(episode), self._dispatcher.origins
        return key, Urls(self._url + prefix_of(key), origins.url_for(key, self._url) if origins else None)
