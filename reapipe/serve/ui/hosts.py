"""How the origins of the web interfaces are spelt."""

import re
from typing import NamedTuple

from reapipe.capture.respelling import host_of


class Hosts(NamedTuple):
    pattern: str | None
    """Such as `https://*.ui.example.com`. With none, they are below localhost, at the server's own port."""

    @property
    def glob(self) -> str:
        return host_of(self.pattern) if self.pattern else "*.localhost"

    def origin_of(self, name: str, base: str) -> str:
        """That of an environment's name or an episode's label. `base` is the server's URL, as the caller reaches it."""
        return (self.pattern or f"http://*.localhost{_port(base)}").replace("*", label_of(name))

    def label_in(self, origin: str) -> str | None:
        host, suffix = host_of(origin).lower(), self.glob.removeprefix("*")
        return host.removesuffix(suffix) if host.endswith(suffix) else None


def label_of(name: str) -> str:
    return "-".join(re.findall("[a-z0-9]+", name.lower()))[:63] or "environment"


def _port(origin: str) -> str:
    return found[0] if (found := re.search(r":\d+$", origin)) else ""
