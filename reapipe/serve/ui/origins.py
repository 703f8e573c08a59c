"""Give each state an origin of its own, and keep what runs there away from every other origin of the server.

    http://NAME.localhost:PORT      an environment's shared state
    http://LABEL.localhost:PORT     an episode, under a label that says nothing of its id

A page's absolute paths then need no prefix, and the browser keeps each origin's cookies and storage apart. These hosts
have the application's routes only.
"""

import asyncio
import secrets
from collections.abc import Mapping

from reapipe.episodes.session import Session
from reapipe.jsontext import Json
from reapipe.serve.options import Options
from reapipe.serve.registry import Registry
from reapipe.serve.ui import browsing
from reapipe.serve.ui.hosts import Hosts, label_of
from reapipe.serve.ui.replay import redirect
from reapipe.serve.ui.site import UiSite
from reapipe.serve.wire import Incoming, Rejected, Routed

_SPARE_LABELS = 1000
"""How many labels of ended episodes are kept at least, so that their pages are told why they are gone."""


class Origins:
    def __init__(
        self, shared: Mapping[str, Session], episodes: Registry, options: Options, stopping: asyncio.Event
    ) -> None:
        """`shared` has each environment's shared state. The server's own root leads to the first."""
        self._episodes, self.hosts = episodes, Hosts(options.ui_origin)
        interfaces = {name: session.served.interface for name, session in shared.items()}
        self._sites = {name: UiSite(name, interface, stopping) for name, interface in interfaces.items() if interface}
        self._shared = {label_of(name): shared[name] for name in self._sites}
        self._keys: dict[str, str] = {}

    def missing(self) -> list[Json]:
        return [gap for site in self._sites.values() for gap in site.missing.listed()]

    def url_for(self, key: str, base: str) -> str:
        """A new URL for an episode. `base` is the server's own, as the caller reaches it."""
        if len(self._keys) > 2 * len(self._episodes) + _SPARE_LABELS:
            self._keys = {label: kept for label, kept in self._keys.items() if self._episodes.is_live(kept)}
        self._keys[label := f"e{secrets.token_hex(16)}"] = key
        return self.hosts.origin_of(label, base)

    def __call__(self, incoming: Incoming) -> Routed | None:
        """The answer to a browser, or None if the request is for the server's own routes."""
        label, is_foreign = self.hosts.label_in(incoming.base), browsing.is_from_another_origin(incoming)
        if label is None:
            if incoming.path == "/" and browsing.opens_window(incoming):
                return redirect(self.hosts.origin_of(next(iter(self._shared)), incoming.base))
            if is_foreign and self._may_be_from_a_page(incoming):
                raise Rejected(403, "recorded-page", "A recorded page may not call the server's own routes.")
            return None
        if is_foreign and not browsing.is_followed_link(incoming):
            raise Rejected(403, "other-origin", "Only this origin's own pages may call it.")
        session = self._shared.get(label) or self._episodes.use(self._keys.get(label, "")).episode
        return self._sites[session.served.name](session, incoming, self.hosts.origin_of(label, incoming.base))

    def _may_be_from_a_page(self, incoming: Incoming) -> bool:
        """A browser does not say which page asks for an image, or sends its window elsewhere."""
        origin = incoming.headers.get(b"origin", b"").decode("latin-1")
        label = self.hosts.label_in(origin)
        return not origin or (label is not None and origin == self.hosts.origin_of(label, incoming.base))
