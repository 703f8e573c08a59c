"""Questions about one recorded request or answer that need nothing learned."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.exchange import Record
from reapipe.model.values import ABSENT, Pointer, pick
from reapipe.model.words import normal, stems

_LONGEST_TEXT = 256 << 10


def reports_error(answer: Json) -> bool:
    """Whether an object reports an error. A row, with its key or its date, may have an `error` or a `status`."""
    if not isinstance(answer, dict) or not answer.keys().isdisjoint(lexicon.KEY_NAMES):
        return False
    if flags := [flag for name in lexicon.SUCCESS_FLAGS if isinstance(flag := answer.get(name), bool)]:
        return not all(flags)
    if len(answer) <= 4 and any(value and normal(name) in lexicon.ERROR_LISTS for name, value in answer.items()):
        return True
    has_failed = answer.get("status") in lexicon.FAILED_STATUSES
    return has_failed and not any(lexicon.CREATED.intersection(stems(name)) for name in answer)


def is_lost(record: Record) -> bool:
    """Whether the recorder dropped a body that the call cannot be understood without."""
    declared_read = bool(record.request.procedure and record.request.procedure.reads)
    lost_read = record.response.body.kind == "unknown" and (record.request.method == "GET" or declared_read)
    return lost_read or record.request.body.kind == "unknown"


def is_download(record: Record) -> bool:
    """Bytes and long texts stay in their recordings, and out of the state."""
    body = record.response.body
    return body.kind == "binary" or (body.kind == "text" and len(body.value) > _LONGEST_TEXT)


def abridged(record: Record) -> Record:
    """A record with only the start of its download, from which nothing is learned."""
    if not is_download(record):
        return record
    body = record.response.body
    start = body.value[: _LONGEST_TEXT + 1 if body.kind == "text" else 64]
    return replace(record, response=replace(record.response, body=replace(body, value=start)))


PLACES = ("path", "query", "body", "header")
MOST_MEMBERS = 1_000
"""How many members of a row, or of the body that writes one, are learned one by one."""
_DEEPEST, _WIDEST_PART = 7, 200


def request_parts(pointer: Pointer, inputs: Json, positional: set[Pointer]) -> Iterator[Pointer]:
    if (value := pick(inputs, pointer)) is ABSENT:
        return
    yield pointer
    steps: Sequence[Pointer] = ()
    if isinstance(value, dict):
        steps = [(name,) for name in value]
    elif isinstance(value, list) and pointer in positional:
        steps = [(place,) for place in range(len(value))]
    elif isinstance(value, list) and "*" not in pointer:
        steps = [("*", name) for name in _members(value)]
    elif isinstance(value, list) and len(pointer) - pointer.index("*") < 3:
        steps = [(name,) for name in _members(value)]
    widest = MOST_MEMBERS if len(pointer) < 3 else _WIDEST_PART
    for step in steps[:widest] if len(pointer) < _DEEPEST else ():
        yield from request_parts(pointer + step, inputs, positional)


def _members(items: Sequence[Json]) -> list[str]:
    return list(dict.fromkeys(name for item in items if isinstance(item, dict) for name in item))
