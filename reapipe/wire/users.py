"""A recording of several users. Each call says who makes it, and what each sees for itself stands beneath it.

GET /api/inbox as mira      →   GET /~users/mira/api/inbox
DELETE /api/notes/3 as mira →   the same, with the header that the learner's checks of permission read
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Self
from urllib.parse import quote

from msgspec.structs import replace

from reapipe.capture.users import UNNAMED, sign_in_member
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.answer import Answer, Doubt, refusal
from reapipe.model.exchange import USER, Record, Request
from reapipe.model.values import pick, scalars, text
from reapipe.model.words import normal
from reapipe.wire.dialect import Dialect, Send
from reapipe.wire.provenance import combined
from reapipe.wire.sightings import id_of, is_read, reads_by_value, rows_in
from reapipe.wire.slots import Slot

_MOUNT, _USER = "/~users", Slot("header", USER)
_VALUE = re.compile(r"(?<=/)(\d+|[\w-]*\d[\w-]{11,})(?=/|$)|(?<=^/~tenants/)[^/]+")


class Users(Dialect, frozen=True):
    names: tuple[str, ...]
    """The one who made most calls first. It makes the calls of an episode that has chosen nobody."""
    aliases: dict[str, str] = {}
    """The name of each user whom the credentials only told apart."""
    personal: tuple[str, ...] = ()
    """The routes whose answers depend on who asks."""
    sign_ins: dict[str, tuple[str | int, ...]] = {}
    """The routes that sign in, each with the member that names the user."""
    overseers: dict[str, tuple[str, ...]] = {}
    """The users to whom a personal list shows everybody's rows, by method and route."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        made = [(user, record) for record in records if (user := _USER.value(record.request))]
        counts = Counter(user for user, record in made if not record.response.is_passing_failure)
        if sum(count > 1 for count in counts.values()) < 2:
            return None
        aliases = dict(_aliases(made))
        if len(names := tuple(dict.fromkeys(aliases.get(user, user) for user, _ in counts.most_common()))) < 2:
            return None
        sign_ins = {_route(record.request): member for _, record in made if (member := sign_in_member(record))}
        made = [(aliases.get(user, user), record) for user, record in made]
        personal = _personal(made)
        is_told = personal or any(record.response.status == 403 for _, record in made)
        if not is_told and all(map(UNNAMED.fullmatch, names)):
            return None  # It may be one user whose token was renewed out of sight.
        return cls(names, aliases, tuple(sorted(personal)), sign_ins, _overseers(made, personal))

    @property
    def headers(self) -> tuple[str, ...]:
        return (USER,)

    @property
    def mounts(self) -> tuple[str, ...]:
        return (_MOUNT + "/{user}",)

    def calls(self, request: Request) -> list[Request]:
        user, bare = self._user(request), _USER.removed(request)
        if self._sign_in(request) or user in self.overseers.get(f"{request.method} {_route(request)}", ()):
            return [bare]
        if _route(request) in self.personal:
            return [replace(bare, path=f"{_MOUNT}/{quote(user, safe='@', errors='replace')}{request.path}")]
        return [_USER.filled(bare, user)]

    def alternatives(self, request: Request) -> list[Request]:
        return [] if _USER.value(request) else [_USER.filled(request, user) for user in self.names[1:]]

    def answer(self, request: Request, send: Send) -> Answer:
        if self._user(request) not in self.names:
            return refusal(None, "unknown-user", f"The recorded users are: {', '.join(self.names)}.")
        answer = Dialect.answer(self, request, send)
        if (member := self._sign_in(request)) and answer.response.status < 400:
            if (user := text(pick(request.body.value, member))) not in self.names:
                return refusal(answer.tool, "unknown-user", f"Only these can sign in: {', '.join(self.names)}.")
            return replace(answer, signed_in=user)
        if (
            _USER.value(request)
            or answer.source == "refused"
            or (request.method == "GET" and _route(request) not in self.personal)
        ):
            return answer
        doubt = Doubt("assumed", f"the call names no user, so it is taken for {self.names[0]}'s", ("",))
        return combined(answer.response, [answer], doubt)

    def _sign_in(self, request: Request) -> tuple[str | int, ...] | None:
        return self.sign_ins.get(_route(request)) if request.method == "POST" else None

    def _user(self, request: Request) -> str:
        user = _USER.value(request) or self.names[0]
        return self.aliases.get(user, user)


def _route(request: Request) -> str:
    return _VALUE.sub("*", request.path) + (f" {request.procedure.name}" if request.procedure else "")


def _aliases(made: Sequence[tuple[str, Record]]) -> Iterator[tuple[str, str]]:
    """A read with no parameters that shows each caller one person, as `/me` does, says who that caller is."""
    for user, record in reversed(made):
        request, rows = record.request, list(rows_in(record.response.body.value))
        is_own = (
            is_read(record)
            and not request.query
            and not any(map(str.isdigit, request.path.rpartition("/")[2]))
            and len(rows) == 1
        )
        if (
            UNNAMED.fullmatch(user)
            and is_own
            and normal(_route(request).replace(" ", "/").rpartition("/")[2]) in lexicon.SELF
        ):
            members = {normal(name): value for name, value in rows[0].items() if value and isinstance(value, str)}
            yield user, next((members[name] for name in lexicon.USER_NAMES if name in members), user)


def _personal(made: Sequence[tuple[str, Record]]) -> set[str]:
    """The routes on which two users got different rows, or different documents, that no write accounts for."""
    written = _written(made)
    paths = {record.request.path for _, record in made if not is_read(record) and record.response.status < 400}

    def differ(path: str, one: Json, other: Json) -> bool:
        ours, theirs = ({text(id_of(row)) for row in rows_in(answer)} for answer in (one, other))
        if ours or theirs:
            return bool((ours ^ theirs) - written) or (
                len(ours) == len(theirs) == 1 and ours != theirs and isinstance(one, dict)
            )
        return path not in paths and _words(one) != _words(other)

    return {
        _route(Request("GET", path, procedure=procedure))
        for (path, (_, (procedure, _))), answers in reads_by_value(made).items()
        if any(differ(path, *pair) for pair in combinations(answers.values(), 2))
    }


def _words(value: Json) -> list[str]:
    """What a document says, without its clocks and counts."""
    return [part for part in scalars(value) if isinstance(part, str) and not any(map(str.isdigit, part))]


def _overseers(made: Sequence[tuple[str, Record]], personal: set[str]) -> dict[str, tuple[str, ...]]:
    """Those who were shown every row that any user was, of the rows that no recorded write was about."""
    written, shown = _written(made), defaultdict[str, dict[str, set[str]]](dict)
    for user, record in made:
        request, response = record.request, record.response
        if is_read(record) and _route(request) in personal and not _route(request).endswith("*"):
            ids = {text(id_of(row)) for row in rows_in(response.body.value)} - written
            if response.status < 300 and ids:
                shown[f"{request.method} {_route(request)}"].setdefault(user, set()).update(ids)
    found = {
        route: tuple(user for user, ids in by_user.items() if all(ids >= others for others in by_user.values()))
        for route, by_user in shown.items()
    }
    return {route: users for route, users in found.items() if 0 < len(users) < len(shown[route])}


def _written(made: Sequence[tuple[str, Record]]) -> set[str]:
    """Every text by which a write may have named a row."""
    writes = [record for _, record in made if not is_read(record) and record.response.status < 400]
    written = {text(id_of(row)) for record in writes for row in rows_in(record.response.body.value)}
    written |= {segment for record in writes for segment in record.request.path.split("/")}
    return written | {text(value) for record in writes for value in scalars(record.request.body.value)}
