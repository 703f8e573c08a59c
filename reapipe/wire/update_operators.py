"""Operators in the body of an update, as MongoDB, Parse and Prisma spell them.

For a row with 3 votes, each of these becomes `{"votes": 4}`:

    {"$inc": {"votes": 1}}    {"votes": {"$inc": 1}}    {"votes": {"increment": 1}}
    {"votes": {"__op": "Increment", "amount": 1}}
"""

import operator
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from typing import NamedTuple, Self

from msgspec.structs import replace

from reapipe.jsontext import NUMBERS, Json
from reapipe.model.exchange import Record, Request, Response
from reapipe.model.values import ABSENT, Row, frozen, pick
from reapipe.wire.dialect import holding, members_of, without
from reapipe.wire.edits import EditFails, Edits
from reapipe.wire.last_seen import LastSeen
from reapipe.wire.routes import nearest_route, route_of

_ARITHMETIC: dict[str, Callable[[Json, Json], Json]] = {
    "inc": operator.add, "increment": operator.add, "decrement": operator.sub,
    "mul": operator.mul, "multiply": operator.mul, "min": min, "max": max,
}  # fmt: skip
_BARE = ("set", "increment", "decrement", "multiply", "push")
"""Prisma's have no mark, so only a recording can tell them from an object that is stored as it is."""
_TAGGED = {"Increment": "inc", "Add": "push", "AddUnique": "addToSet", "Remove": "pullAll", "Delete": "unset"}
_ON_LISTS = ("push", "addToSet", "pull", "pullAll", "pop")
_MARKED = ("set", "unset", "inc", "mul", "min", "max", *_ON_LISTS)
_UNSUPPORTED = ("rename", "bit", "currentDate", "setOnInsert")
_LARGEST = 2**63


class Step(NamedTuple):
    path: list[str]
    operation: str
    """Empty for a member that is sent whole."""
    operand: Json


class UpdateOperators(Edits, frozen=True):
    bare: bool = False
    wrapper: str = ""
    """The member of the body that holds the update, if one does."""
    posts: tuple[str, ...] = ()
    """The routes on which a POST is an update. On others it may be a search, whose filter looks much the same."""
    echoes: bool = False
    """Whether an answer shows the members that operators computed, and no others that were sent."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        writes = [r for r in records if r.request.method in ("PATCH", "PUT", "POST") and r.response.status < 400]
        wrappers = {name for r in writes for name in members_of(r.request) if len(members_of(r.request)) == 1}
        posts = tuple({route_of(r.request) for r in writes if r.request.method == "POST"})
        holding = defaultdict(list, {"": writes})
        for name, record in ((name, r) for r in writes for name in members_of(r.request) if name):
            holding[name].append(record)
        for wrapper in ("", *sorted(name for name in wrappers if not name.startswith("$"))):
            for bare in (True, False):
                dialect = cls(bare=bare, wrapper=wrapper, posts=posts)
                if any(dialect.speaks(r.request) for r in holding[wrapper]) and (edits := dialect._computed(records)):
                    updates = sorted({route_of(record.request) for record in edits}.intersection(posts))
                    dialect = replace(dialect, posts=tuple(updates), echoes=all(map(dialect._is_echo, edits)))
                    failures, removes = dialect.lessons(records)
                    return replace(dialect, failures=failures, removes=removes)
        return None

    def speaks(self, request: Request) -> bool:
        if request.body.kind != "json" or request.procedure:
            return False
        if request.method not in ("PATCH", "PUT") and nearest_route(request, self.posts) is None:
            return False
        return any(step.operation for step in self._steps(request))

    def reads(self, request: Request) -> set[str]:
        return {s.path[0] for s in self._steps(request) if s.path[1:] or s.operation not in ("", "set", "unset")}

    def touches(self, request: Request) -> set[str]:
        return {step.path[0] for step in self._steps(request)}

    def edited(self, request: Request, row: Row) -> Row:
        steps = list(self._steps(request))
        after = {name: deepcopy(row[name]) for name in self.touches(request) if name in row}
        for step in steps:
            _apply(after, step)
        return {step.path[0]: after.get(step.path[0]) for step in steps}

    def plain(self, request: Request, members: Row) -> Request:
        return holding(request, members_of(request) | {self.wrapper: members} if self.wrapper else members)

    def results(self, request: Request, response: Response) -> list[Response]:
        is_echo = self.echoes and response.status < 400 and members_of(response)
        return [holding(response, without(members_of(response), *self.reads(request))) if is_echo else response]

    def echoed(self, request: Request, result: Response, members: Row) -> Response:
        computed = {name: value for name, value in members.items() if name in self.reads(request)}
        return holding(result, computed | members_of(result)) if self.echoes else result

    def _steps(self, request: Request) -> Iterator[Step]:
        update = members_of(request).get(self.wrapper) if self.wrapper else members_of(request)
        for name, value in update.items() if isinstance(update, dict) else ():
            if name.startswith("$") and name[1:] in (*_MARKED, *_UNSUPPORTED) and isinstance(value, dict):
                yield from (Step(path.split("."), name[1:], operand) for path, operand in value.items())
            elif operations := self._operations(value):
                yield from (Step(name.split("."), *each) for each in operations)
            else:
                yield Step([name], "", value)

    def _operations(self, value: Json) -> list[tuple[str, Json]]:
        """Those that one member's value spells."""
        if not isinstance(value, dict):
            return []
        if value.get("__op") == "Batch" and isinstance(value.get("ops"), list):
            return [each for part in value["ops"] for each in self._operations(part)]
        if isinstance(tag := value.get("__op"), str) and tag in _TAGGED:
            items = value.get("objects")
            operand = value.get("amount") if tag == "Increment" else items if tag == "Remove" else {"$each": items}
            return [(_TAGGED[tag], operand)]
        if len(value) != 1:
            return []
        ((name, operand),) = value.items()
        if self.bare and name in _BARE:
            return [(name, {"$each": operand} if name == "push" and isinstance(operand, list) else operand)]
        return [(name[1:], operand)] if name.startswith("$") and name[1:] in _MARKED else []

    def _computed(self, records: Sequence[Record]) -> list[Record]:
        """The edits of rows that were seen before. There are none if any row kept an operator as its value."""
        rows, edits, spelt = LastSeen(), [], []
        for record in records:
            request = record.request
            if record.response.status < 400 and self.speaks(request) and (row := rows.at(request.path)):
                steps = [step for step in self._steps(request) if step.operation in (*_MARKED, *_BARE)]
                if any(step.path[0] in row for step in steps):
                    edits.append(record)
                    spelt += [(request.path, step.path[0]) for step in steps]
            rows.see(record, {} if self.speaks(request) else None)
        kept = any(self._operations((rows.at(path) or {}).get(name)) for path, name in spelt)
        marked = replace(self, bare=False)
        unneeded = self.bare and all(list(marked._steps(r.request)) == list(self._steps(r.request)) for r in edits)
        return [] if kept or unneeded else edits

    def _is_echo(self, record: Record) -> bool:
        shown, computed = members_of(record.response), self.reads(record.request)
        return shown.keys() >= computed and len(shown.keys() - computed) == 1 and "id" not in shown


def _apply(row: Row, step: Step) -> None:
    holder: Json = row
    for name in step.path[:-1]:
        holder = holder.setdefault(name, {}) if isinstance(holder, dict) else pick(holder, (_position(name),))
    place = step.path[-1] if isinstance(holder, dict) else _position(step.path[-1])
    if not isinstance(holder, dict) and pick(holder, (place,)) is ABSENT:
        raise EditFails("conflict", f"The row has no place for {'.'.join(step.path)[:100]}.")
    if step.operation != "unset":
        holder[place] = _value(pick(holder, (place,)), step)
    elif isinstance(holder, dict):
        holder.pop(place, None)
    else:
        holder[place] = None


def _position(name: str) -> int:
    if not (name.isascii() and name.isdecimal() and len(name) < 10):
        raise EditFails("conflict", f"{name[:100]} is not a place in a list or an object.")
    return int(name)


def _value(old: Json, step: Step) -> Json:
    name, operation, operand = ".".join(step.path)[:100], step.operation, step.operand
    is_new = old is ABSENT or old is None
    if operation in ("", "set"):
        return deepcopy(operand)
    if operation in _ON_LISTS:
        if not (is_new or isinstance(old, list)):
            raise EditFails("conflict", f"{name} is not a list.")
        return _list([] if is_new else old, operation, operand)
    if operation not in _ARITHMETIC:
        raise Unsupported(f"The operator ${operation[:100]}")
    if operation in ("min", "max") and (is_new or type(old) is type(operand) is str):
        return operand if is_new else _ARITHMETIC[operation](old, operand)
    if type(operand) not in NUMBERS:
        raise EditFails("malformed", f"The operand for {name} must be a number.")
    if not is_new and type(old) not in NUMBERS:
        raise EditFails("conflict", f"{name} is not a number.")
    if abs(operand) > _LARGEST or abs(value := _ARITHMETIC[operation](0 if is_new else old, operand)) > _LARGEST:
        raise Unsupported("Arithmetic beyond 64 bits")
    return value


def _list(old: list[Json], operation: str, operand: Json) -> list[Json]:
    if operation == "pop":
        return old[1:] if operand == -1 else old[:-1]
    modifiers = [name for name in operand if name.startswith("$")] if isinstance(operand, dict) else []
    if modifiers not in ([], ["$in" if operation == "pull" else "$each"]):
        raise Unsupported(f"${operation} with {', '.join(modifiers)[:100]}")
    items = operand[modifiers[0]] if modifiers else operand if operation == "pullAll" else [operand]
    if not isinstance(items, list):
        raise EditFails("malformed", f"${operation} needs a list of items.")
    if operation == "pull" and isinstance(operand, dict) and not modifiers:
        if any(isinstance(value, dict) for value in operand.values()):
            raise Unsupported("$pull with a condition")
        return [item for item in old if not (isinstance(item, dict) and item | operand == item)]
    if operation == "push":
        return old + items
    ours, theirs = set(map(frozen, old)), {frozen(item): item for item in items}
    if operation == "addToSet":
        return old + [item for twin, item in theirs.items() if twin not in ours]
    return [item for item in old if frozen(item) not in theirs]


class Unsupported(EditFails):
    """The application may well take it, so none of its recorded errors applies."""

    def __init__(self, what: str) -> None:
        super().__init__("unsupported", f"{what} is not supported. Send the member's new value.")
