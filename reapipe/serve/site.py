"""All the routes of one episode of one environment. A site is small, so a server can hold thousands."""

import asyncio

from reapipe.catalog.portable import encode
from reapipe.episodes.session import Session
from reapipe.serve import application, fast_lane
from reapipe.serve.card import card
from reapipe.serve.data_plane import DataPlane
from reapipe.serve.wire import JSON_HEADERS, Incoming, Reply, Routed, only, rejection

MCP_PATH = "/mcp"
CARD_PATH = "/.well-known/agent-env.json"
DATA_PATH = "/agentenv"


class Site:
    def __init__(
        self,
        session: Session,
        *,
        http: bool = False,
        rewrite_links: bool = False,
        stopping: asyncio.Event | None = None,
    ) -> None:
        """`http` adds the application's own routes. Setting `stopping` cancels pending data-plane calls."""
        self.session = session
        self._http, self._rewrite_links = http, rewrite_links
        self._data_plane = DataPlane(session, stopping or asyncio.Event())

    def __call__(self, incoming: Incoming) -> Routed:
        path, method = incoming.path, incoming.scope["method"]
        if path == MCP_PATH:
            return self._mcp(incoming) if method == "POST" else only("POST")
        if path == DATA_PATH:
            return self._data_plane(incoming) if method == "POST" else only("POST")
        if path == CARD_PATH:
            return Reply(200, encode(card(self.session)), JSON_HEADERS) if method in ("GET", "HEAD") else only("GET")
        if self._http:
            return application.answer(self.session, incoming, rewrite_links=self._rewrite_links)
        return rejection(404, f"MCP is at {incoming.prefix}{MCP_PATH}. --http adds the application's own routes.")

    def _mcp(self, incoming: Incoming) -> Routed:
        if reply := fast_lane.answer(self.session, incoming):
            return reply
        from reapipe.serve import sdk  # slower to import than all the rest together

        return sdk.answer(self.session, incoming)
