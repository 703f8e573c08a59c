"""Sum up what an operation's successful calls sent, as a `Usage` of each part of the request."""

from collections.abc import Sequence
from itertools import combinations

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.learn.outlines import Outline
from reapipe.learn.support.values import choices_among, ignored_cells
from reapipe.model.expressions import Input, Show, walk
from reapipe.model.inputs import dotted
from reapipe.model.usage import Usage, form_of, words_of
from reapipe.model.values import ABSENT, REST, Pointer, frozen, type_name

_DEEPEST, _MOST_COMPARED = 7, 40
_ANY_TYPE = 3
"""A place that took this many types takes any."""
_CONDITIONS = ("if-match", "if-none-match", "if-modified-since", "if-unmodified-since")


def usage_of(outline: Outline) -> Usage | None:
    """A path is checked by the rows that it names."""
    if not (calls := outline.successes):
        return None
    summary = _Summary(outline)
    bodies = [call.inputs["body"] for call in calls if "body" in call.inputs]
    members = {"query": summary.usage(("query",), [call.inputs["query"] for call in calls])}
    members |= {"body": summary.usage(("body",), bodies), "header": summary.headers()}
    return Usage(members=members, open=True, required=("body",) * (len(bodies) == len(calls) and any(bodies)))


def _generic(pointer: Pointer) -> Pointer:
    return tuple("*" if isinstance(step, int) else step for step in pointer)


def _inputs(part: object) -> set[Pointer]:
    return {_generic(node.pointer) for node in walk(part) if isinstance(node, Input)}


def _forms_within(values: Sequence[Json], depth: int = 2) -> Usage:
    """An object that is stored whole may gain and lose members, but each is expected to keep its form."""
    objects = [value for value in values if isinstance(value, dict)] if depth else []
    names = dict.fromkeys(name for one in objects[:_MOST_COMPARED] for name in one)
    members = {name: _forms_within([one[name] for one in objects if name in one], depth - 1) for name in names}
    return Usage(forms=tuple(dict.fromkeys(map(form_of, values))), members=members or None, open=bool(members))


class _Summary:
    def __init__(self, outline: Outline) -> None:
        self._subject, endpoint, draft = outline.subject, outline.endpoint, outline.draft
        operation, shapes = outline.operation, outline.subject.learning.shapes
        used = [case for case in operation.cases if not case.fails or case.name == "stale"]
        shown = [shapes[node.shape] for node in walk(tuple(used)) if isinstance(node, Show)]
        for shape in shown:
            shown += [s for n in walk(shape) if isinstance(n, Show) and (s := shapes[n.shape]) not in shown]
        self._read = _inputs((operation.bindings, *used, *shown))
        self._read |= {_generic(pointer) for plan in outline.plans.values() for pointer, *_ in ignored_cells(plan)}
        self._around_read = {pointer[:depth] for pointer in self._read for depth in range(len(pointer))}
        self._exact = {_generic(pointer): pointer for pointer in self._subject.members}
        query = draft.query if draft else None
        self._filters = [name for name, role in query.parameters.items() if role != "other"] if query else []
        self._open_ended = _inputs((query.paging, query.sorting) if query else ())
        self._open_ended |= {_generic(pointer) for binding in endpoint.bindings for pointer in binding.pointers}
        self._writes = not endpoint.reads
        self._is_form = any(call.record.request.body.kind == "form" for call in outline.successes)

    def usage(self, at: Pointer, sent: Sequence[Json]) -> Usage:
        if dotted(self._exact.get(at, at)) in self._filters:
            return Usage(types=self._types(at, sent))
        held = self._subject.held(self._exact[at]) if self._writes and at in self._exact and len(at) > 1 else []
        if sent and all(isinstance(value, list) for value in sent):
            held = [value for value in held if isinstance(value, list)]  # A list of ids is compared with single ones.
        known = [*sent, *(value for value in held if value is not ABSENT)]
        is_read = any(at[:depth] in self._read for depth in range(2, len(at) + 1)) or at[:1] in self._read
        objects = [value for value in sent if isinstance(value, dict)]
        items = [item for value in sent if isinstance(value, list) for item in value]
        opened = len(at) < _DEEPEST and (len(at) == 1 or not is_read or self._is_read_within(at))
        if self._subject.creates and self._is_schemaless(at, objects):
            return Usage(types=self._types(at, objects))
        if objects and not opened:
            return replace(_forms_within(known), types=self._types(at, known))
        members = self._members(at, objects) if opened and (objects or len(at) == 1) else None
        return Usage(
            forms=tuple(dict.fromkeys(map(form_of, known))) if sent else (),
            words=None if members is not None or items else self._words(at, sent, held, is_read),
            types=self._types(at, known) if is_read or members else (),
            members=members,
            required=tuple(name for name in members or () if self._is_required((*at, name), objects)),
            items=self.usage((*at, "*"), items) if items and len(at) < _DEEPEST else None,
            ignored=not is_read and members is None and not items,
        )

    def headers(self) -> Usage:
        """Clients differ in their headers, so only a condition that the program does not test is doubted."""
        untested = (name for name in _CONDITIONS if ("header", name) not in self._read)
        return Usage(members=dict.fromkeys(untested, Usage(forms=(), ignored=True)), open=True)

    def _is_required(self, at: Pointer, objects: Sequence[dict[str, Json]]) -> bool:
        """Whether every call sent a member. A PATCH leaves alone what it is not sent, by definition."""
        store = self._subject.store(self._exact.get(at, at))
        is_optional = self._subject.endpoint.tool.method == "PATCH" and store and store.step.rows
        return bool(objects) and all(at[-1] in one for one in objects) and not is_optional

    def _is_schemaless(self, at: Pointer, objects: Sequence[dict[str, Json]]) -> bool:
        """Whether an object is stored whatever it holds, as two new rows with no member in common show."""
        steps = (step for step in self._subject.steps if step.table.open and REST in step.assignments.values)
        stores = any(at in _inputs(step.assignments.values[REST]) for step in steps)
        return stores and any(
            one and other and one.keys().isdisjoint(other) for one, other in combinations(objects[:_MOST_COMPARED], 2)
        )

    def _is_read_within(self, at: Pointer) -> bool:
        return at[-1] == "*" or at in self._around_read

    def _members(self, at: Pointer, objects: Sequence[dict[str, Json]]) -> dict[str, Usage]:
        """Those that were sent, and those that are only assumed: to be stored with their types, or to filter."""
        stored = (store.pointer for store in self._subject.stores)
        assumed = [str(p[len(at)]) for p in map(_generic, stored) if p[: len(at)] == at != p and p[0] == "body"]
        if at == ("query",):
            assumed += [name.removeprefix("query.") for name in self._filters if name.startswith("query.")]
        names = dict.fromkeys([*(name for one in objects for name in one), *assumed])
        return {name: self.usage((*at, name), [one[name] for one in objects if name in one]) for name in names}

    def _words(self, at: Pointer, sent: Sequence[Json], held: Sequence[Json], is_read: bool) -> tuple[str, ...] | None:
        """A value is open to choice only where it is stored, names a row, or sorts or pages a list."""
        if not sent or any(at[:depth] in self._open_ended for depth in range(len(at) + 1)):
            return None
        if self._writes and is_read:
            return choices_among(held, sent)
        if self._writes and len(set(map(frozen, sent))) == len(sent) > 1:
            return None  # Every call sent another value and none mattered, as with a password.
        return tuple(dict.fromkeys(word for value in sent for word in words_of(value)))

    def _types(self, at: Pointer, known: Sequence[Json]) -> tuple[str, ...]:
        """The JSON types that a write takes here. Any member may be null, but neither a body nor a list's item.

        A form spells every value as text, so it settles only the type of the body itself.
        """
        types = {type_name(value) for value in known} - {"null"}
        if not (self._writes and 0 < len(types) < _ANY_TYPE and at[0] == "body") or (self._is_form and len(at) > 1):
            return ()
        return tuple(sorted(types)) + ("null",) * (len(at) > 1 and (at[-1] != "*" or None in known))
