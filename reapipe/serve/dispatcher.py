"""Route each request to the state that it is for: an environment's shared one, or an episode's own.

/_reapipe/e/ID/...        an episode
/_reapipe/envs/NAME/...   an environment's shared state, or the episode that a Reapipe-Episode header names
/_reapipe/...             the management routes
anything else             the first environment

With --ui, a browser's host names come before all of these.
"""

import asyncio
import hmac
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING
from urllib.parse import unquote

from reapipe.environment import Environment
from reapipe.episodes.loading import Served
from reapipe.serve.management import ROOT, Management
from reapipe.serve.options import Options
from reapipe.serve.registry import Registry
from reapipe.serve.shared_state import SharedState
from reapipe.serve.site import DATA_PATH, Site
from reapipe.serve.wire import Incoming, Rejected, Routed

if TYPE_CHECKING:
    from reapipe.serve.ui.origins import Origins

_MOUNT = re.compile(rf"{ROOT}/(e|envs)/([^/]*)")
_EPISODE_NAME = re.compile(rb"[\x20-\x7e]{1,256}")


class Dispatcher:
    def __init__(self, environments: Sequence[Served], options: Options, stopping: asyncio.Event) -> None:
        """The first environment is also served at the root."""
        self._options = options
        self.episodes = Registry(options, stopping)
        self._shared = {
            s.name: Site(SharedState(s), http=options.http, rewrite_links=options.rewrite_links, stopping=stopping)
            for s in environments
        }
        self.origins: Origins | None = None
        if any(served.interface for served in environments):
            from reapipe.serve.ui import origins

            sessions = {name: site.session for name, site in self._shared.items()}
            self.origins = origins.Origins(sessions, self.episodes, options, stopping)
        self._management = Management(list(map(Environment, environments)), self.episodes, options, self.origins)
        self._first = environments[0].name

    def __call__(self, incoming: Incoming) -> Routed:
        if self.origins and (routed := self.origins(incoming)):
            return routed
        kind, name = "envs", self._first
        if incoming.path.startswith(f"{ROOT}/"):
            if (mount := _MOUNT.match(incoming.path)) is None:
                self._check_token(incoming)
                return self._management(incoming)
            kind, name = mount[1], mount[2]
            incoming.prefix, incoming.path = mount[0], incoming.path[mount.end() :] or "/"
        if incoming.path == DATA_PATH:
            self._check_token(incoming)
        if kind == "e":
            return self.episodes.use(name).site(incoming)
        if incoming.prefix:
            name = self._management.environment(unquote(name)).name
        if b"reapipe-episode" in incoming.headers:
            return self._named(self._management.environment(name), incoming)(incoming)
        return self._shared[name](incoming)

    def _named(self, environment: Environment, incoming: Incoming) -> Site:
        """The episode that a Reapipe-Episode header names, started on first use.

        A name can be guessed, so it takes the admin token. Its key has a slash, so no /e/ID path reaches it.
        """
        self._check_token(incoming)
        if not _EPISODE_NAME.fullmatch(name := incoming.headers[b"reapipe-episode"]):
            raise Rejected(400, "invalid-request", "Reapipe-Episode takes 1 to 256 printable ASCII characters.")
        if not self.episodes.knows(key := f"{environment.name}/{name.decode()}"):
            self.episodes.add(environment.start(max_bytes=self._options.max_episode_bytes), key)
        return self.episodes.use(key).site

    def _check_token(self, incoming: Incoming) -> None:
        if (token := self._options.admin_token) is None:
            return
        scheme, _, bearer = incoming.headers.get(b"authorization", b"").partition(b" ")
        sent = incoming.headers.get(b"reapipe-admin-token") or (bearer.strip() if scheme.lower() == b"bearer" else b"")
        if not hmac.compare_digest(sent, token.encode()):
            message = "This takes the admin token, as `Authorization: Bearer` or as `Reapipe-Admin-Token`."
            raise Rejected(401, "unauthorized", message, [(b"www-authenticate", b"Bearer")])
