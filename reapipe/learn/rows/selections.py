"""Members that a request switches on or off, as with `include=tags`, `fields=id,name` and `exclude=body`."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.calls import Call, name_of
from reapipe.learn.rows.drafts import Sighting, Site
from reapipe.model.expressions import Const, Expr, Input, Items, apply
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, Pointer, as_list, is_scalar, pick, text
from reapipe.model.words import likeness


class _Switch(NamedTuple):
    """A parameter, or the numbered ones that spell one list, and what each call sent for it."""

    name: str
    expr: Expr
    sent: Mapping[Call, Json]

    def mentions(self, call: Call, members: Sequence[str]) -> bool:
        return any(FUNCTIONS["mentions"](self.sent[call], member) for member in members)

    def mentioning(self, members: Sequence[str]) -> Expr:
        tests = [apply("mentions", self.expr, Const(member)) for member in members]
        return apply("or", *tests) if tests[1:] else tests[0]


class Condition(NamedTuple):
    expr: Expr
    holds: dict[Call, bool]


class Selections:
    """What the requests to one site say about the members that it shows."""

    def __init__(self, site: Site) -> None:
        self._site, self._switches = site, list(_switches(site))
        self._selectors = [switch for switch in self._switches if self._selects(switch)]

    def asked_for(self, pointer: Pointer, shown: Mapping[Sighting, bool]) -> Condition | None:
        """The condition on the request under which a member is shown, if there is one."""
        members = [step for step in pointer if isinstance(step, str) and step not in self._site.core]
        if not self._switches or not members:
            return None
        calls = {sighting.call for sighting, there in shown.items() if there}
        by_call = {sighting.call: sighting.call in calls for sighting in shown}
        for switch in self._selectors:
            if not any(switch.sent[call] is not ABSENT and not switch.mentions(call, members) for call in calls):
                return _selected(switch, members, calls)
        for switch in (switch for switch in self._switches if switch not in self._selectors):
            for condition in self._conditions(switch, members, always=all(shown.values())):
                if all(condition.holds[call] == there for call, there in by_call.items()):
                    return condition
        return None

    def _selects(self, switch: _Switch) -> bool:
        """Whether a parameter names the members to show, so that objects have fewer when it is sent."""
        asking = [sighting for sighting in self._site.sightings if switch.sent[sighting.call] is not ABSENT]
        if self._site.parent or not asking or conventions.has(switch.name, conventions.EXCLUSIONS | conventions.ORDERS):
            return False
        named = all(switch.mentions(sighting.call, _names(sighting.value)) for sighting in asking)
        others = [sighting for sighting in self._site.sightings if switch.sent[sighting.call] is ABSENT]
        if not others:
            return named and conventions.has(switch.name, conventions.SELECTIONS - conventions.EXPANSIONS)
        fullest = {sighting.entity: set(_names(sighting.value)) for sighting in others}
        both = [sighting for sighting in asking if sighting.entity in fullest]
        narrower = sum(bool(fullest[sighting.entity] - set(_names(sighting.value))) for sighting in both)
        return named and narrower > len(both) / 2

    def _conditions(self, switch: _Switch, members: Sequence[str], *, always: bool) -> Iterator[Condition]:
        named = {call: switch.mentions(call, members) for call in switch.sent}
        listing = conventions.has(switch.name, conventions.SELECTIONS)
        if any(named.values()) and (listing or not always):
            yield Condition(switch.mentioning(members), named)
        if conventions.has(switch.name, conventions.EXCLUSIONS) and not self._site.parent and self._excludes(switch):
            yield Condition(apply("not", switch.mentioning(members)), {call: not named[call] for call in named})
        if not always and (listing or likeness(switch.name, members[0]) or self._reshapes(switch)):
            yield from _by_value(switch)

    def _excludes(self, switch: _Switch) -> bool:
        """Whether a parameter's values are the names of members, and not of rows."""
        members = list(self._site.members)
        return any(switch.mentions(call, members) for call in switch.sent)

    def _reshapes(self, switch: _Switch) -> bool:
        """Whether one row has other members in a call that sends a parameter than in one that does not."""
        forms = {(s.entity, switch.sent[s.call] is ABSENT): set(s.core) for s in self._site.sightings}
        both = [(form, forms[row, False]) for (row, unsent), form in forms.items() if unsent and (row, False) in forms]
        return bool(both) and all(plain != asked for plain, asked in both)


def _switches(site: Site) -> Iterator[_Switch]:
    """The parameters that hold plain values, with `fields[0]` and `fields[1]` as one."""
    endpoint, calls = site.endpoint, {sighting.call: None for sighting in site.sightings}
    lists: dict[Pointer, list[Pointer]] = {}
    for pointer in endpoint.arguments:
        if pointer[0] == "query" or (pointer[0] == "body" and endpoint.reads):
            lists.setdefault((*pointer[:-1], text(pointer[-1]).rstrip("0123456789]")), []).append(pointer)
    for pointers in lists.values():
        sent = {call: _sent(call, pointers) for call in calls}
        values = [one for value in sent.values() for one in as_list(value)]
        if values and all(is_scalar(one) or isinstance(one, bool) for one in values):
            inputs = tuple(map(Input, pointers))
            yield _Switch(name_of(pointers[0]), Items(inputs) if inputs[1:] else inputs[0], sent)


def _sent(call: Call, pointers: Sequence[Pointer]) -> Json:
    values = [value for pointer in pointers if (value := pick(call.inputs, pointer)) is not ABSENT]
    return ABSENT if not values else values if pointers[1:] else values[0]


def _selected(switch: _Switch, members: Sequence[str], showing: set[Call]) -> Condition:
    """A member that is shown when a selector names it and, unless it never was, when there is no selector."""
    named = {call: switch.mentions(call, members) for call in switch.sent}
    unsent = {call for call, value in switch.sent.items() if value is ABSENT}
    if unsent and unsent.isdisjoint(showing):
        return Condition(switch.mentioning(members), named)
    expr = apply("or", apply("blank", switch.expr), switch.mentioning(members))
    return Condition(expr, {call: named[call] or call in unsent for call in named})


def _by_value(switch: _Switch) -> Iterator[Condition]:
    flags = {call: FUNCTIONS["boolean"](value) for call, value in switch.sent.items()}
    flag = apply("boolean", switch.expr)
    yield Condition(flag, {call: value is True for call, value in flags.items()})
    yield Condition(apply("ne", flag, Const(False)), {call: value is not False for call, value in flags.items()})
    yield Condition(apply("not", flag), {call: value is not True for call, value in flags.items()})
    for option in dict.fromkeys(text(value) for value in switch.sent.values() if value is not ABSENT):
        equal = {call: text(value) == option for call, value in switch.sent.items()}
        yield Condition(apply("eq", switch.expr, Const(option)), equal)
        yield Condition(apply("ne", switch.expr, Const(option)), {call: not equal[call] for call in equal})


def _names(value: Json) -> list[str]:
    """The members of an object, and of the objects directly within it."""
    members = value if isinstance(value, dict) else {}
    return [*members, *(name for inner in members.values() if isinstance(inner, dict) for name in inner)]
