"""Writes that send an edit of a row, made into writes that send the members as the edit leaves them."""

from collections.abc import Iterator, Sequence
from typing import Literal, TypeAlias

from msgspec.structs import replace

from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Body, Record, Request, Response
from reapipe.model.values import Row, read_pointer
from reapipe.wire.dialect import Dialect, Send, Untranslatable, json_body
from reapipe.wire.failures import Failure
from reapipe.wire.last_seen import LastSeen, key_in, parent_of, read_beside, row_in
from reapipe.wire.provenance import combined

Fault: TypeAlias = Literal["malformed", "conflict", "test", "unsupported"]


class EditFails(Untranslatable):
    """An edit that is wrong in itself, that does not fit its row, or whose own test does not hold."""

    def __init__(self, fault: Fault, message: str) -> None:
        super().__init__(message)
        self.fault = fault


class Edits(Dialect, frozen=True):
    """The row is the one that the path names: as last seen in a recording, and as a GET gives it when serving."""

    failures: dict[str, Failure] = {}
    """The recorded error for each fault."""
    removes: bool = False
    """Whether a recorded edit removed a member, which the model sees as null."""

    def edited(self, request: Request, row: Row) -> Row:
        """The new value of each member that a request touches, or None if it is removed. Raises EditFails."""
        raise NotImplementedError

    def reads(self, request: Request) -> set[str]:
        """The members whose old values an edit depends on."""
        raise NotImplementedError

    def touches(self, request: Request) -> set[str]:
        """The members that an edit changes."""
        raise NotImplementedError

    def echoed(self, request: Request, result: Response, members: Row) -> Response:
        """The answer to an edit, given that to the plain write."""
        return result

    def plain(self, request: Request, members: Row) -> Request:
        return replace(request, body=json_body(members))

    def lessons(self, records: Sequence[Record]) -> tuple[dict[str, Failure], bool]:
        """What a recording shows for `failures` and `removes`."""
        failed: dict[str, list[Record]] = {}
        removes = False
        for record, outcome in self._outcomes(records):
            if isinstance(outcome, EditFails) and outcome.fault != "unsupported" and record.response.status >= 400:
                failed.setdefault(outcome.fault, []).append(record)
            removes |= isinstance(outcome, dict) and None in outcome.values() and record.response.status < 400
        return {fault: failure for fault, found in failed.items() if (failure := Failure.of(found))}, removes

    def read(self, records: Sequence[Record]) -> Iterator[Record]:
        """An edit that cannot be worked out is a write whose body was lost."""
        for record, outcome in self._outcomes(records):
            request, response = record.request, record.response
            if isinstance(outcome, dict):
                yield replace(record, request=self.plain(request, outcome), response=self.results(request, response)[0])
            elif not self.speaks(request):
                yield record
            elif outcome is None or response.status < 400:
                yield replace(record, request=replace(request, body=Body("unknown")))

    def answer(self, request: Request, send: Send) -> Answer:
        row, seen = _current(request, send)
        try:
            needed = self.reads(request)
            if row is None and seen.response.status == 404:
                return self._without_row(request, send)
            if row is None and needed:
                return Untranslatable("No recorded read gives the row that this edit would change.").refusal()
            members = self.edited(request, row or {})
        except EditFails as error:
            return self.failures[error.fault].answer() if error.fault in self.failures else error.refusal()
        answer = send(self.plain(request, members))
        if answer.source == "refused" or answer.response.status >= 400:
            return answer
        notes = ["the edit starts from a value that is in doubt"] * _is_doubted(seen, needed)
        if not self.removes and any(members[name] is None for name in members.keys() & (row or {}).keys()):
            notes.append("no recorded edit removed a member")
        objects = {name: value for name, value in members.items() if isinstance(value, dict)}
        if objects and (after := _current(request, send)[0]) and after | objects != after:
            notes.append("the row did not take an object as the edit left it")
        doubts = (Doubt("assumed", note, ("",)) for note in notes)
        return combined(self.echoed(request, answer.response, members), [answer], *doubts)

    def _without_row(self, request: Request, send: Send) -> Answer:
        """The write gives its own error, unless it is one that makes its row."""
        try:
            members = self.edited(request, {})
        except EditFails:
            members = {}
        if (answer := send(self.plain(request, members))).response.status >= 400:
            return answer
        return combined(answer.response, [answer], Doubt("assumed", "the edit was made to an empty row", ("",)))

    def _outcomes(self, records: Sequence[Record]) -> Iterator[tuple[Record, Row | EditFails | None]]:
        rows = LastSeen()
        for record in records:
            outcome = self._outcome(record, rows) if self.speaks(record.request) else None
            yield record, outcome
            rows.see(record, outcome if isinstance(outcome, dict) else None)

    def _outcome(self, record: Record, rows: LastSeen) -> Row | EditFails | None:
        request, row = record.request, rows.at(record.request.path)
        try:
            needed = self.reads(request)
            if record.response.status == 404 and row is None:
                return {}
            if row is not None or not needed:
                return self.edited(request, row or {})
            shown = row_in(record.response.body.value, key_in(request.path)) or {}
            touched = self.touches(request)
            return {name: shown[name] for name in touched} if shown.keys() >= touched else None
        except EditFails as error:
            return error


def _current(request: Request, send: Send) -> tuple[Row | None, Answer]:
    """The row at a path, with the answer that showed it. Without a read of one row, its list may do."""
    path = request.path
    seen = send(read_beside(request, path))
    if seen.source == "refused" and seen.response.status != 404:
        listed = send(read_beside(request, parent_of(path)))
        row = row_in(listed.response.body.value, key_in(path)) if listed.response.status < 300 else None
        return row, listed if row else seen
    value = seen.response.body.value
    found = seen.response.status < 300 and isinstance(value, dict)
    return (row_in(value, key_in(path)) or value if found else None), seen


def _is_doubted(seen: Answer, needed: set[str]) -> bool:
    places = [read_pointer(pointer) for doubt in seen.doubts for pointer in doubt.pointers]
    guessed = any(cell.endswith(tuple(needed)) for cell in seen.guessed)
    return bool(needed) and (guessed or any(not steps or needed.intersection(steps) for steps in places))
