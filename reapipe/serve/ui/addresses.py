"""Where each recorded origin is on the copy: the pages' own at the root, and any other below /_reapipe/hosts/."""

import re

from reapipe.capture.markup import Edit, edited
from reapipe.capture.respelling import Mention, Mentions, host_of
from reapipe.serve.links import Moved
from reapipe.ui.document import Ui

_MOUNT = re.compile(r"/_reapipe/hosts/[^/]+")


class Addresses:
    def __init__(self, ui: Ui) -> None:
        self._root = ui.origin
        self.prefixes = {spelt: _prefix(origin) * (origin != ui.origin) for spelt, origin in ui.origins.items()}
        """The path that stands for each origin."""
        self._origins = {self.prefixes[spelt]: origin for spelt, origin in ui.origins.items()}
        self._hosts = {host_of(origin).strip("[]") for origin in ui.origins}
        self._mentions = Mentions(ui.origins)

    def split(self, path: str) -> tuple[str, str]:
        """The recorded origin that a path stands for, and the path there."""
        if (mount := _MOUNT.match(path)) and mount[0] in self._origins:
            return self._origins[mount[0]], path[mount.end() :] or "/"
        return self._root, path

    def mentions(self, text: str) -> list[Mention]:
        return list(self._mentions.find(text)) if any(host in text for host in self._hosts) else []

    def pointed(self, text: str, here: str, mentions: list[Mention] | None = None) -> str:
        """The text with each URL of a recorded origin leading to the copy at `here`."""
        found = self.mentions(text) if mentions is None else mentions
        return edited(text, (Edit(u.start, u.end, u.leading_to(here + self.prefixes[u.origin])) for u in found))

    def back(self, here: str) -> Moved:
        """For what a page sends: the state holds the recorded addresses."""
        return Moved({here + prefix: origin for prefix, origin in self._origins.items()})


def _prefix(origin: str) -> str:
    """Such as `/_reapipe/hosts/cdn.example.com`. Only an unusual scheme or port is spelt out."""
    return "/_reapipe/hosts/" + re.sub(r"[^\w.-]+", "_", origin.removeprefix("https://"))
