"""Members that a request switches on or off, as with `include=tags`, `fields=id,name` and `exclude=body`."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import NamedTuple

from reapipe.jsontext import Json
from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Observation, ResponseLocation
from reapipe.model import lexicon
from reapipe.model.expressions import Apply, Const, Expr, Input, Items, apply
from reapipe.model.functions import FUNCTIONS
from reapipe.model.inputs import name_of
from reapipe.model.values import ABSENT, Pointer, as_list, is_scalar, pick, text
from reapipe.model.words import likeness

_MOST_OPTIONS = 60
_CHOOSERS = lexicon.SELECTIONS | lexicon.EXCLUSIONS


class _Switch(NamedTuple):
    """A parameter, or the numbered ones that spell one list, and what each call sent for it."""

    name: str
    expr: Expr
    sent: Mapping[Call, Json]

    def is_in(self, call: Call) -> bool:
        return self.sent[call] is not ABSENT

    def mentions(self, call: Call, members: Sequence[str]) -> bool:
        return self.is_in(call) and any(FUNCTIONS["mentions"](self.sent[call], member) for member in members)

    def mentioning(self, members: Sequence[str]) -> Expr:
        return _mentioning(self.expr, members)


class Condition(NamedTuple):
    expr: Expr
    holds: dict[Call, bool]


class Selections:
    """What the requests to one location say about the members that it shows."""

    def __init__(self, location: ResponseLocation) -> None:
        self._location = location
        self._switches = sorted(_switches(location), key=lambda one: not conventions.has(one.name, lexicon.SELECTIONS))
        self._odd = {call for switch in self._switches for call in _naming_nothing(switch, location)}
        self._selectors = [switch for switch in self._switches if self._selects(switch)]
        self._selecting = {call for switch in self._selectors for call in switch.sent if switch.is_in(call)}

    def asked_for(self, pointer: Pointer, shown: Mapping[Observation, bool]) -> Condition | None:
        """The condition on the request under which a member is shown, if there is one."""
        members = [step for step in pointer if isinstance(step, str) and step not in ("*", *self._location.core)]
        if not self._switches or not members:
            return None
        usual = {observation: there for observation, there in shown.items() if observation.call not in self._odd}
        return self._condition_for(members, usual if any(usual.values()) else shown)

    def _condition_for(self, members: Sequence[str], shown: Mapping[Observation, bool]) -> Condition | None:
        showing, path = {observation.call for observation, there in shown.items() if there}, [".".join(members)]
        for switch in self._switches if members[1:] else ():
            is_named = all(switch.mentions(call, path) for call in showing)
            if is_named and _fits((by_path := _naming(switch, path)).holds, shown):
                return by_path
        unselected = {s: there for s, there in shown.items() if s.call not in self._selecting}
        for switch in (switch for switch in self._switches if switch not in self._selectors):
            if condition := next(self._conditions(switch, members, unselected), None):
                return condition
        for switch in self._selectors:
            if all(switch.mentions(call, members) for call in showing if switch.is_in(call)):
                return _selected(switch, members, shown)
        return self._any_of(members, shown)

    def _any_of(self, members: Sequence[str], shown: Mapping[Observation, bool]) -> Condition | None:
        """A member that either of two parameters brings out, as `fields=title` and `verbose=2` may."""
        if all(shown.values()):
            return None
        showing = {observation.call for observation, there in shown.items() if there}
        hiding = {observation.call for observation in shown} - showing
        having = {observation.entity for observation, there in shown.items() if there}
        if len(having & {observation.entity for observation in shown if observation.call in hiding}) < 2:
            return None
        options = [
            condition
            for switch in self._switches
            for condition in (_naming(switch, members), *_by_value(switch))
            if not any(condition.holds[call] for call in hiding)
        ]
        for one, other in combinations(options[:_MOST_OPTIONS], 2):
            if all(one.holds[call] or other.holds[call] for call in showing):
                holds = {call: one.holds[call] or other.holds[call] for call in one.holds}
                is_named = any(
                    each.expr.function == "mentions" for each in (one, other) if isinstance(each.expr, Apply)
                )
                if is_named:
                    return Condition(apply("or", one.expr, other.expr), holds)
        return None

    def _selects(self, switch: _Switch) -> bool:
        """Whether a parameter names the members to show, so that objects have fewer when it is sent."""
        asking = [one for one in self._location.observations if switch.is_in(one.call) and one.call not in self._odd]
        if self._location.parent or not asking or conventions.has(switch.name, lexicon.EXCLUSIONS | lexicon.ORDERS):
            return False
        named = all(switch.mentions(observation.call, _names(observation.value)) for observation in asking)
        others = [observation for observation in self._location.observations if not switch.is_in(observation.call)]
        if not others:
            return named and conventions.has(switch.name, lexicon.SELECTIONS - lexicon.EXPANSIONS)
        fullest = {observation.entity: set(_names(observation.value)) for observation in others}
        both = [observation for observation in asking if observation.entity in fullest]
        if not both:
            usual = set.intersection(*fullest.values())
            narrow = all(usual - set(_names(observation.value)) for observation in asking)
            return named and narrow and conventions.has(switch.name, lexicon.SELECTIONS)
        narrower = sum(bool(fullest[observation.entity] - set(_names(observation.value))) for observation in both)
        return named and narrower > len(both) / 2

    def _conditions(
        self, switch: _Switch, members: Sequence[str], shown: Mapping[Observation, bool]
    ) -> Iterator[Condition]:
        """The conditions on a parameter that account for where a member is shown."""
        if all(shown.values()) and not conventions.has(switch.name, _CHOOSERS):
            return
        named = {call: switch.mentions(call, members) for call in switch.sent}
        listing = conventions.has(switch.name, lexicon.SELECTIONS) and not conventions.has(switch.name, lexicon.ORDERS)
        if listing and any(named.values()) and _fits(named, shown):
            yield Condition(switch.mentioning(members), named)
        if conventions.has(switch.name, lexicon.EXPANSIONS) and _is_needed(
            outer := _naming(switch, members[:1]), shown
        ):
            yield outer
        unnamed = {call: not named[call] for call in named}
        if conventions.has(switch.name, lexicon.EXCLUSIONS) and self._excludes(switch) and _fits(unnamed, shown):
            yield Condition(apply("not", switch.mentioning(members)), unnamed)
        if all(shown.values()):
            return
        related = listing or likeness(switch.name, members[0]) > 0
        for condition in (Condition(switch.mentioning(members), named), *_by_value(switch)):
            if _fits(condition.holds, shown) and _is_the_cause(condition, shown, related=related):
                yield condition

    def _excludes(self, switch: _Switch) -> bool:
        """Whether a parameter's values are the names of members, and not of rows."""
        members = list(self._location.members)
        return not self._location.parent and any(switch.mentions(call, members) for call in switch.sent)


def _naming_nothing(switch: _Switch, location: ResponseLocation) -> list[Call]:
    """The calls that chose no member that exists, where others did. They may be answered with all members or none."""
    if location.parent or not conventions.has(switch.name, _CHOOSERS):
        return []
    members = list({name for observation in location.observations for name in _names(observation.value)})
    sending = [call for call in switch.sent if switch.is_in(call)]
    odd = [call for call in sending if not switch.mentions(call, [*members, *lexicon.EVERYTHING])]
    return odd if len(odd) < len(sending) else []


def _naming(switch: _Switch, members: Sequence[str]) -> Condition:
    return Condition(switch.mentioning(members), {call: switch.mentions(call, members) for call in switch.sent})


def _fits(holds: Mapping[Call, bool], shown: Mapping[Observation, bool]) -> bool:
    """Whether a member shows, on some row, in just the calls for which a condition holds."""
    showing = {observation.call for observation, there in shown.items() if there}
    return bool(showing) and all(holds[observation.call] == (observation.call in showing) for observation in shown)


def _is_needed(condition: Condition, shown: Mapping[Observation, bool]) -> bool:
    """Whether a member never shows unasked. Asked for, it may still be left out as empty, or as wrongly spelt."""
    showing = [observation.call for observation, there in shown.items() if there]
    return bool(showing) and all(condition.holds[call] for call in showing)


def _is_the_cause(condition: Condition, shown: Mapping[Observation, bool], *, related: bool) -> bool:
    """Whether a parameter changes how rows look, rather than which rows are listed."""
    having = {observation.entity for observation, there in shown.items() if there}
    lacking = {observation.entity for observation in shown if not condition.holds[observation.call]}
    asked = [there for observation, there in shown.items() if condition.holds[observation.call]]
    on_every_row, same_rows = all(asked), len(having & lacking)
    if same_rows == 0:
        return (
            related and on_every_row and bool(lacking) and not any(observation.location.listed for observation in shown)
        )
    if related:
        return sum(asked) > len(asked) / 2
    return on_every_row and (same_rows > 1 or len(having) == 1)


def _switches(location: ResponseLocation) -> Iterator[_Switch]:
    """The parameters that hold plain values, with `fields[0]` and `fields[1]` as one."""
    endpoint, calls = location.endpoint, {observation.call: None for observation in location.observations}
    lists: dict[Pointer, list[Pointer]] = {}
    for pointer in endpoint.arguments:
        if pointer[0] == "query" or (pointer[0] == "body" and endpoint.reads):
            lists.setdefault((*pointer[:-1], text(pointer[-1]).rstrip("0123456789]")), []).append(pointer)
    for pointers in lists.values():
        sent = {call: _sent(call, pointers) for call in calls}
        values = [one for value in sent.values() for one in as_list(value)]
        if (
            values
            and all(is_scalar(one) or isinstance(one, bool) for one in values)
            and not _filters(location, pointers[0])
        ):
            inputs = tuple(map(Input, pointers))
            yield _Switch(name_of(pointers[0]), Items(inputs) if inputs[1:] else inputs[0], sent)


def _filters(location: ResponseLocation, pointer: Pointer) -> bool:
    """Whether a list's parameter is named after a member, and its rows hold what it was sent."""
    name = name_of(pointer)
    sent = [
        (s.call.sent(pointer), s.core.get(name))
        for s in location.observations
        if location.listed and name in location.members
    ]
    return any(value is not ABSENT and not isinstance(held, bool) and text(value) == text(held) for value, held in sent)


def _sent(call: Call, pointers: Sequence[Pointer]) -> Json:
    values = [value for pointer in pointers if (value := pick(call.inputs, pointer)) is not ABSENT]
    return ABSENT if not values else values if pointers[1:] else values[0]


def _selected(switch: _Switch, members: Sequence[str], shown: Mapping[Observation, bool]) -> Condition:
    """A member that is shown when a selector names it and, unless rows then hid it, when there is no selector."""
    named = {call: switch.mentions(call, members) for call in switch.sent}
    unsent = {call for call, value in switch.sent.items() if value is ABSENT}
    having = {observation.entity for observation, there in shown.items() if there}
    unasked = [
        there for observation, there in shown.items() if observation.call in unsent and observation.entity in having
    ]
    if unasked and not any(unasked):
        return Condition(switch.mentioning(members), named)
    return Condition(selected_by(switch.expr, members), {call: named[call] or call in unsent for call in named})


def selected_by(selector: Expr, members: Sequence[str]) -> Expr:
    """Whether a selector names one of these members, or was not sent."""
    return apply("or", apply("blank", selector), _mentioning(selector, members))


def _mentioning(parameter: Expr, members: Sequence[str]) -> Expr:
    tests = [apply("mentions", parameter, Const(member)) for member in members]
    return apply("or", *tests) if tests[1:] else tests[0]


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


def selector_of(location: ResponseLocation) -> Expr | None:
    """The parameter that chooses the members which a location shows, if one does."""
    for condition in location.conditions.values():
        match condition:
            case Apply("or", (Apply("blank", (selector,)), _)):
                return selector
    return None
