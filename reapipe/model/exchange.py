"""Requests and responses, free of any recorder's quirks."""

from collections.abc import Iterable, Iterator
from typing import Final, Literal, TypeAlias

from msgspec import Struct

from reapipe.jsontext import Json

Pairs = tuple[tuple[str, str], ...]

Ordinal: TypeAlias = int | float
"""A record's number. Where record 12 holds several calls, they are 12, 12.1, 12.2 and so on."""

USER: Final = "reapipe-user"
"""The header that says who makes a request, in place of the credentials that were recorded."""

Selection: TypeAlias = dict[str, Json]
"""The members that an object is to show, each with its own selection. An empty one takes the whole member, and
None takes it if it is there."""


class Body(Struct, frozen=True, omit_defaults=True):
    """A decoded body.

    `value` is parsed JSON for `json`, an object of fields for `form` and `multipart` (a repeated field is a list),
    a string for `text` and base64 for `binary`. An `unknown` body existed, but the recorder did not keep all of it.
    """

    kind: Literal["empty", "json", "form", "multipart", "text", "binary", "unknown"] = "empty"
    value: Json = None
    media_type: str = ""
    prefix: str = ""
    """An anti-XSSI guard that stood before the JSON."""


class Procedure(Struct, frozen=True, omit_defaults=True):
    """What a request calls, where its method and path do not say."""

    name: str
    key: tuple[str, ...] = ()
    """What tells it from the others at its path, if its name does not."""
    reads: bool | None = None
    """Whether it changes nothing, if its protocol declares that."""
    envelope: tuple[str, ...] = ()
    """The members of the body that spell it, and so are the same in every call."""
    required: tuple[str, ...] = ()
    """The parameters that its caller declared it cannot do without."""

    @property
    def identity(self) -> tuple[str, ...]:
        return self.key or (self.name,)


class Request(Struct, frozen=True, omit_defaults=True):
    method: str
    path: str
    """As sent, still percent-encoded."""
    query: Pairs = ()
    """Decoded, in the order sent, with repeats."""
    body: Body = Body()
    headers: Pairs = ()
    """Lower-case names. Only headers that change what the call means, such as `if-match`; never credentials."""
    procedure: Procedure | None = None
    selection: Selection | None = None
    """The parts of a successful answer that are wanted, if the caller chooses them."""


class Response(Struct, frozen=True, omit_defaults=True):
    status: int
    headers: Pairs = ()
    """Lower-case names. Only headers that say something about the answer: none for transport, caching or cookies."""
    body: Body = Body()

    @property
    def is_passing_failure(self) -> bool:
        """Whether it says more of the moment than of the call: a lapsed session, a rate limit or a server down."""
        return self.status in (401, 408, 429, 502, 503, 504)


class Invention(Struct, frozen=True, omit_defaults=True):
    """The mark of a call that `verify` or `explore` made up."""

    odd: bool = False
    """Whether it was wrong, or a guess, on purpose."""
    members: tuple[str, ...] = ()
    """The names of the parts that are odd. The rest is as in a call that succeeded."""
    question: str = ""
    """A digest of the question that it asked, so that a later run need not ask again."""


class Record(Struct, frozen=True, omit_defaults=True):
    """One recorded call. Records are numbered in the order in which they were made."""

    ordinal: Ordinal
    origin: str
    request: Request
    response: Response
    started: float | None = None
    """Seconds since the epoch."""
    seconds: float = 0.0
    session: int = 0
    """Which capture it came from, when several make one environment."""
    invented: Invention | None = None

    @property
    def is_odd(self) -> bool:
        return self.invented is not None and self.invented.odd


def passing_failures(records: Iterable[Record]) -> Iterator[Ordinal]:
    """Those that say more of the moment than of the call. A 401 for what was deleted says that it is gone.

    A 403 is one if the same read then succeeds with no write between, as it does once a token is typed in.
    """
    deleted, forbidden = set(), list[Record]()
    for record in records:
        request, response = record.request, record.response
        if request.method == "DELETE" and response.status < 300:
            deleted.add(request.path)
        elif response.is_passing_failure and not (response.status == 401 and request.path in deleted):
            yield record.ordinal
        if request.method != "GET":
            forbidden = forbidden if response.status >= 400 else []
        elif response.status == 403:
            forbidden.append(record)
        elif response.status < 300 and forbidden:
            yield from (earlier.ordinal for earlier in forbidden if earlier.request == request)
            forbidden = [earlier for earlier in forbidden if earlier.request != request]
