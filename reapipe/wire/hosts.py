"""An application with several API hosts. Another host's paths go beneath its label: `/~people/api/teams`."""

from collections.abc import Iterable, Iterator, Sequence
from typing import Self
from urllib.parse import urlsplit

from msgspec.structs import replace

from reapipe.model.answer import Answer
from reapipe.model.exchange import Record, Request
from reapipe.model.words import whole_words
from reapipe.wire.dialect import Dialect, Send
from reapipe.wire.slots import Slot

_HOST = Slot("header", "x-forwarded-host")


class Hosts(Dialect, frozen=True):
    """It never bids: the manifest chooses the origins."""

    origin: str
    others: dict[str, str]
    """The path beneath which each other origin stands."""

    @classmethod
    def of(cls, origin: str, others: Iterable[str]) -> Self:
        """A label is what an origin has that the main one lacks, such as a subdomain or a port."""
        own, mounts = whole_words(urlsplit(origin).netloc), dict[str, str]()
        for other in others:
            label = "/~" + ("-".join(word for word in whole_words(urlsplit(other).netloc) if word not in own) or "www")
            mounts[other] = label + f"-{len(mounts)}" * (label in mounts.values())
        return cls(origin, mounts)

    @property
    def headers(self) -> tuple[str, ...]:
        return (_HOST.name,)

    @property
    def mounts(self) -> tuple[str, ...]:
        return tuple(self.others.values())

    def calls(self, request: Request) -> list[Request]:
        return [self._at(self._named(request) or self.origin, request)]

    def request(self, call: Request) -> Request:
        for origin, mount in self.others.items():
            if call.path.startswith(mount + "/"):
                return _HOST.filled(replace(call, path=call.path.removeprefix(mount)), urlsplit(origin).netloc)
        return call

    def read(self, records: Sequence[Record]) -> Iterator[Record]:
        for record in records:
            if record.origin in self.others:
                yield replace(record, origin=self.origin, request=self._at(record.origin, record.request))
            else:
                yield from self.decoded(record)

    def answer(self, request: Request, send: Send) -> Answer:
        """A request that names no host goes to the first that has its route."""
        origins = [named] if (named := self._named(request)) else [self.origin, *self.others]
        answers = (send(self._at(origin, request)) for origin in origins)
        if (first := next(answers)).reason != "unknown-route":
            return first
        return next((answer for answer in answers if answer.reason != "unknown-route"), first)

    def _named(self, request: Request) -> str | None:
        host = (_HOST.value(request) or "").partition(",")[0].strip().lower()
        named = {f"{scheme}://{host.removesuffix(port)}" for scheme, port in (("https", ":443"), ("http", ":80"))}
        return next((origin for origin in (self.origin, *self.others) if origin in named), None)

    def _at(self, origin: str, request: Request) -> Request:
        return replace(_HOST.removed(request), path=self.others.get(origin, "") + request.path)
