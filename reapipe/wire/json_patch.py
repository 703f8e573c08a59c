"""JSON Patch (RFC 6902): `[{"op": "add", "path": "/tags/-", "value": "b"}]` becomes `{"tags": ["a", "b"]}`."""

from collections.abc import Sequence
from copy import deepcopy
from typing import Self

from reapipe.jsontext import Json, dumps
from reapipe.model.exchange import Record, Request
from reapipe.model.values import Row, read_pointer, write_pointer
from reapipe.wire.dialect import members_of
from reapipe.wire.edits import EditFails, Edits
from reapipe.wire.last_seen import LastSeen, key_in, row_in

_OPERATIONS = ("add", "remove", "replace", "move", "copy", "test")
_MOST_OPERATIONS, _MOST_COPIES, _MOST_BYTES = 1000, 10, 1 << 20


class JsonPatch(Edits, frozen=True):
    methods: tuple[str, ...] = ("PATCH",)
    wrapper: str = ""
    """The member of the answer that holds the row, if paths start with it, as `/data/title` does."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        """A patch that is no PATCH, and is not labelled as one, must be sent to a row."""
        if not any(record.response.status < 400 and _is_patch(record.request) for record in records):
            return None
        rows, methods, wrapper = LastSeen(), set(), ""
        for record in records:
            request = record.request
            if _is_patch(request) and (request.method == "PATCH" or _is_labelled(request) or rows.at(request.path)):
                methods.add(request.method)
                wrapper = wrapper or _wrapper(record)
            rows.see(record, None)
        taken = tuple(sorted(methods))
        return cls(*cls(methods=taken, wrapper=wrapper).lessons(records), taken, wrapper) if taken else None

    def speaks(self, request: Request) -> bool:
        return request.method in self.methods and (_is_labelled(request) or _is_patch(request))

    def reads(self, request: Request) -> set[str]:
        operations = self._operations(request)
        return {_member(each["path"]) for each in operations if not _sets_member(each)} | _sources(operations)

    def touches(self, request: Request) -> set[str]:
        changes = [each for each in self._operations(request) if each["op"] != "test"]
        return {_member(each["path"]) for each in changes} | _sources([e for e in changes if e["op"] == "move"])

    def edited(self, request: Request, row: Row) -> Row:
        """To replace a member that the row does not show is to add it: a read may leave out what is null or secret."""
        import jsonpatch
        import jsonpointer

        operations = [each | {"op": "add"} if _sets_member(each) else each for each in self._operations(request)]
        try:
            after = jsonpatch.apply_patch(row, deepcopy(operations))
        except jsonpatch.JsonPatchTestFailed as error:
            raise EditFails("test", "A test of the patch does not hold.") from error
        except (jsonpatch.JsonPatchException, jsonpointer.JsonPointerException, TypeError, LookupError) as error:
            raise EditFails("conflict", f"The patch does not fit the row: {str(error)[:200]}") from error
        if any(each["op"] == "copy" for each in operations) and len(dumps(after)) > _MOST_BYTES:
            raise EditFails("conflict", "The patch would make the row too large.")
        touched = self.touches(request)
        return {name: after.get(name) for name in {**row, **after} if name in touched}

    def plain(self, request: Request, members: Row) -> Request:
        return super().plain(request, {self.wrapper: members} if self.wrapper else members)

    def _operations(self, request: Request) -> list[Row]:
        """With paths that start at the row."""
        prefix = write_pointer(self.wrapper) if self.wrapper else ""
        operations = _checked(request.body.value)
        if not all(each[key].startswith(f"{prefix}/") for each in operations for key in _pointers(each)):
            raise EditFails("unsupported", f"Only paths within {prefix} can be patched.")
        return [each | {key: each[key].removeprefix(prefix) for key in _pointers(each)} for each in operations]


def _wrapper(record: Record) -> str:
    name = _member(record.request.body.value[0]["path"])
    row = row_in(record.response.body.value, key_in(record.request.path))
    return name if row is not None and members_of(record.response).get(name) is row else ""


def _pointers(operation: Row) -> tuple[str, ...]:
    return ("path", "from") if operation["op"] in ("move", "copy") else ("path",)


def _is_labelled(request: Request) -> bool:
    return request.body.media_type == "application/json-patch+json" and isinstance(request.body.value, list)


def _is_patch(request: Request) -> bool:
    items = request.body.value
    is_write = request.method in ("PATCH", "PUT", "POST") and not request.procedure
    return is_write and isinstance(items, list) and bool(items) and all(map(_is_operation, items))


def _is_operation(item: Json) -> bool:
    if not isinstance(item, dict) or item.get("op") not in _OPERATIONS:
        return False
    pointers = map(item.get, _pointers(item))
    has_value = "value" in item or item["op"] in ("remove", "move", "copy")
    return has_value and all(isinstance(pointer, str) and pointer.startswith("/") for pointer in pointers)


def _checked(items: list[Row]) -> list[Row]:
    """Copies are few, since each can double the row."""
    if not all(map(_is_operation, items)):
        raise EditFails("malformed", "Each item of a patch needs an op, a path to a member, and its value or source.")
    if len(items) > _MOST_OPERATIONS or sum(item["op"] == "copy" for item in items) > _MOST_COPIES:
        raise EditFails("malformed", f"A patch may have {_MOST_OPERATIONS} items, and {_MOST_COPIES} copies.")
    return items


def _sets_member(operation: Row) -> bool:
    return operation["op"] in ("add", "replace") and len(read_pointer(operation["path"])) == 1


def _sources(operations: Sequence[Row]) -> set[str]:
    return {_member(each["from"]) for each in operations if each["op"] in ("move", "copy")}


def _member(pointer: str) -> str:
    return read_pointer(pointer)[0]
