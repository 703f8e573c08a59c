"""Decide what answers a browser: a recorded asset, the state, the shell, or silence."""

import asyncio
import html
from contextlib import suppress
from typing import Literal

from reapipe.capture import loose
from reapipe.capture.bodies import split_query
from reapipe.episodes.session import Session
from reapipe.serve.ui import browsing
from reapipe.serve.ui.addresses import Addresses
from reapipe.serve.ui.assets import Assets
from reapipe.serve.ui.calls import Calls
from reapipe.serve.ui.missing import Gap, Missing
from reapipe.serve.ui.policy import BLOCKED_PATH, UNCACHED
from reapipe.serve.ui.replay import Replay, redirect
from reapipe.serve.ui.visit import Visit
from reapipe.serve.wire import Incoming, Quiet, Reply, Routed
from reapipe.ui.document import LONG_POLL_SECONDS, Interface

_IDLE_WORKER = Reply(200, b"", [(b"content-type", b"text/javascript"), (b"service-worker-allowed", b"/")])
"""A recorded service worker would answer from its own cache, and so outlive a reset."""


class UiSite:
    """One environment's interface, which all its states share."""

    def __init__(self, name: str, interface: Interface, stopping: asyncio.Event) -> None:
        self._ui, self._stopping = interface.ui, stopping
        self.missing = Missing(name)
        self._addresses, self._assets = Addresses(self._ui), Assets(self._ui)
        self._replay, self._calls = Replay(interface, self._addresses), Calls(self._addresses, self.missing)

    def __call__(self, session: Session, incoming: Incoming, here: str) -> Routed:
        if incoming.path == BLOCKED_PATH:
            self.missing.note_report(incoming.body)
            return Reply(204)
        if browsing.registers_worker(incoming):
            return _IDLE_WORKER
        query = split_query(incoming.scope["query_string"].decode(errors="replace"))
        visit = Visit(session, incoming, here, *self._addresses.split(incoming.path), query)
        if browsing.wants_pushes(incoming) or self._was_never_answered(visit):
            return self._quiet()
        if (visit.path, *sorted(dict(query))) in self._ui.long_polls:
            return self._later(visit)
        return self._answer(visit)

    def _was_never_answered(self, visit: Visit) -> bool:
        waits = visit.path in self._ui.streams or any(name in self._ui.waiting for name, _ in visit.query)
        return waits and visit.method == "GET" and browsing.is_for_a_script(visit.incoming)

    async def _quiet(self) -> Reply:
        return Quiet(200, b": open\n\n", [(b"content-type", b"text/event-stream"), UNCACHED], self._stopping)

    async def _later(self, visit: Visit) -> Reply:
        """A page asks again as soon as a long poll is answered."""
        with suppress(TimeoutError):
            await asyncio.wait_for(self._stopping.wait(), LONG_POLL_SECONDS)
        return self._answer(visit)

    def _answer(self, visit: Visit) -> Reply:
        """No policy keeps a window from following a redirect, so one that would leave is not sent."""
        reply = self._open(visit) if browsing.opens_window(visit.incoming) else self._load(visit)
        target = loose.url(visit.here, dict(reply.headers).get(b"location", b"").decode().replace("\\", "/"))
        if 300 <= reply.status < 400 and not f"{target}/".startswith(f"{visit.here}/"):
            return self._lacking(Gap("blocked", "GET", target, "other-host"))
        return reply

    def _open(self, visit: Visit) -> Reply:
        """A window gets the API's answer only on a route that no shell shares, such as a download's."""
        if asset := self._assets.find(visit.method, visit.origin, visit.path, visit.query):
            return self._replay.answer(visit, asset)
        shell = self._assets.shell(visit.path) if visit.origin == self._ui.origin else None
        if (tool := self._tool_of(visit)) and not (shell and tool == self._tool_of(visit._replace(path=shell.path))):
            return self._calls.answer(visit)
        if visit.incoming.path == "/" and (home := self._assets.home()):
            return redirect(home)
        return self._replay.answer(visit, shell) if shell else self._not_recorded(visit, "page")

    def _load(self, visit: Visit) -> Reply:
        """One path may be both a page and a call, which the application told apart by their Accept headers."""
        asset = self._assets.find(visit.method, visit.origin, visit.path, visit.query)
        if not (asset and asset.kind == "file") and self._tool_of(visit):
            return self._calls.answer(visit)
        if asset := asset or self._assets.elsewhere(visit.method, visit.path, visit.query):
            return self._replay.answer(visit, asset)
        if visit.path.endswith("favicon.ico"):  # A browser asks for it outside the page, where few recorders see it.
            return Reply(204)
        is_call = visit.method not in ("GET", "HEAD") or browsing.is_for_a_script(visit.incoming)
        return self._calls.answer(visit) if is_call and self._may_call(visit) else self._not_recorded(visit, "asset")

    def _tool_of(self, visit: Visit) -> str | None:
        return self._calls.tool_of(visit) if self._may_call(visit) else None

    def _may_call(self, visit: Visit) -> bool:
        """A link from another origin may open a page, but not call the API, where even a GET can write."""
        is_api = visit.origin in (self._ui.origin, *self._ui.api_origins)
        return is_api and not browsing.is_from_another_origin(visit.incoming)

    def _not_recorded(self, visit: Visit, kind: Literal["page", "asset"]) -> Reply:
        return self._lacking(Gap(kind, visit.method, visit.origin + visit.path, "not-recorded"))

    def _lacking(self, gap: Gap) -> Reply:
        self.missing.note(gap)
        text = f"<!doctype html><meta charset=utf-8><title>Not recorded</title>The copy lacks {html.escape(gap.url)}."
        source = f"refused; reason={gap.reason}".encode()
        return Reply(404, text.encode(), [(b"reapipe-source", source), (b"content-type", b"text/html"), UNCACHED])
