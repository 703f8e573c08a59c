"""Respell a recording that was made at one origin as if it had been made at another."""

import re
from collections import Counter
from collections.abc import Mapping
from urllib.parse import urlsplit

from msgspec.structs import replace

from reapipe.capture.document import Capture
from reapipe.capture.markup import Edit, edited
from reapipe.capture.places import rewritten
from reapipe.capture.respelling import PORTS, Mentions, spelt
from reapipe.mistakes import Mistake

_HOST = re.compile(r"[\w.:-]+")


class Aliases:
    """Origins that stand for others, such as `http://localhost:3000` for `https://shop.example`."""

    def __init__(self, given: Mapping[str, str]) -> None:
        for alias in (alias for alias, target in given.items() if not target):
            raise Mistake((alias,), f"The alias {alias!r} stands for nothing. Write ALIAS=ORIGIN.")
        self.targets = {_origin(alias, alias): _origin(target, alias) for alias, target in given.items()}
        """Each as a record spells it."""
        self._written = {_origin(alias, alias): alias for alias in given}
        for alias, target in self.targets.items():
            if target in self.targets:
                fault = "itself" if target == alias else f"{target}, which is an alias too"
                raise Mistake((self._written[alias],), f"{alias} stands for {fault}. Name the origin that stays.")
        self._mentions = Mentions(self.targets)
        self._met: set[str] = set()

    @property
    def unmet(self) -> list[str]:
        """The aliases, as they were written, that nothing respelt so far has called or linked to."""
        return [written for alias, written in self._written.items() if alias not in self._met]

    def respelt(self, capture: Capture) -> Capture:
        """The capture with no alias left in it: not in a call's address, nor in a URL of any header or body."""
        origins = Counter[str]()
        for origin, count in capture.origins.items():
            origins[self._target(origin) or origin] += count
        records = tuple(
            replace(
                rewritten(record, lambda _, text: self.in_text(text)),
                origin=self._target(record.origin) or record.origin,
            )
            for record in capture.records
        )
        return replace(capture, records=records, origins=dict(origins.most_common()))

    def in_text(self, text: str) -> str:
        """The text with each URL of an alias respelt."""
        found = list(self._mentions.find(text))
        self._met.update(url.origin for url in found)
        return edited(text, (Edit(url.start, url.end, url.leading_to(self.targets[url.origin])) for url in found))

    def _target(self, origin: str) -> str | None:
        if origin in self.targets:
            self._met.add(origin)
        return self.targets.get(origin)


def _origin(text: str, alias: str) -> str:
    """As a record spells it: in lower case, and without a default port."""
    try:
        url = urlsplit(text.strip())
        host, port = url.hostname or "", url.port
        if url.scheme in PORTS and _HOST.fullmatch(host) and not (url.path.strip("/") or url.query or url.username):
            return spelt(url.scheme, f"[{host}]" if ":" in host else host, port or PORTS[url.scheme])
    except ValueError:
        pass
    raise Mistake((alias,), f"{text!r} is no origin. Write a scheme and a host, such as http://localhost:3000.")
