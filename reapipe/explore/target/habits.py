"""What the recorded client sent along with a call, without its being part of the call."""

from collections import Counter
from collections.abc import Hashable
from functools import cached_property

from msgspec.structs import replace

from reapipe.capture.headers import ECHO, is_optional
from reapipe.episodes.loading import Served
from reapipe.explore.target.address import FORWARDED_HOST, route_of
from reapipe.explore.target.connection import READS
from reapipe.model.exchange import USER, Request
from reapipe.wire.slots import slots_of

_USUAL = ("accept", "accept-language", "x-requested-with")
_NOT_THE_CALLERS = (USER, ECHO, FORWARDED_HOST, "host", "content-type", "content-length")
_SAMPLES = 20
"""How many requests of one route are held against a new one."""


class Habits:
    def __init__(self, served: Served) -> None:
        self.answered = [
            r for r in served.catalog.api.exchanges if r.origin == served.origin and r.response.status < 400
        ]
        """The recorded calls that the application took."""
        self._read_by_dialects = served.wire.headers
        sent = Counter(pair for record in self.answered for pair in record.request.headers)
        values = Counter(name for name, _ in sent)
        self.header_names = frozenset(values)
        self._constant = {name for (name, _), times in sent.items() if times > 1 and values[name] == 1}
        self._routes: dict[Hashable, list[Request]] = {}
        for request in (record.request for record in self.answered):
            if len(samples := self._routes.setdefault(route_of(request), [])) < _SAMPLES:
                samples.append(request)

    def nearest(self, request: Request) -> Request:
        """The recorded request that is most like this one."""
        steps, slots = set(enumerate(request.path.split("/"))), set(slots_of(request))

        def likeness(other: Request) -> tuple[int, ...]:
            return (
                (other.method in READS) == (request.method in READS),
                len(steps.intersection(enumerate(other.path.split("/")))),
                other.method == request.method,
                len(slots.intersection(slots_of(other))),
            )

        candidates = self._routes.get(route_of(request)) or [samples[0] for samples in self._routes.values()]
        return max(candidates, key=likeness, default=request)

    def completed(self, request: Request) -> Request:
        """The request with the headers that its like had, where the copy gives their absence no meaning."""
        own = dict(request.headers)
        usual = (
            (name, value)
            for name, value in self.nearest(request).headers
            if name not in own and (name in _USUAL or name in self._constant) and self._is_incidental(name, value)
        )
        headers = (
            (name, value)
            for name, value in (*request.headers, *usual)
            if name not in _NOT_THE_CALLERS and not (name == "if-none-match" and self._is_incidental(name, value))
        )
        return replace(request, headers=tuple(headers))

    def shows(self, text: str) -> bool:
        """Whether a text occurs in a recorded path or answer."""
        return text in self._texts

    @cached_property
    def _texts(self) -> str:
        return "\n".join(f"{record.request.path} {record.response.body.value}" for record in self.answered)

    def _is_incidental(self, name: str, value: str) -> bool:
        return is_optional((name, value)) and name not in self._read_by_dialects
