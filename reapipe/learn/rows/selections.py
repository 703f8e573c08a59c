"""Members that a request switches on or off, as with `include=tags` and `fields=id,name`."""

from collections.abc import Iterator, Mapping

from reapipe.learn import conventions
from reapipe.learn.calls import Call, name_of
from reapipe.learn.rows.drafts import Sighting, Site
from reapipe.model.expressions import Const, Expr, Input, apply
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT, Pointer, as_list, is_scalar, text
from reapipe.model.words import likeness


def asked_for(site: Site, pointer: Pointer, shown: Mapping[Sighting, bool]) -> Expr | None:
    """The condition on the request under which a member is shown, if there is one."""
    by_call: dict[Call, bool] = {}
    for sighting, there in shown.items():
        by_call[sighting.call] = by_call.get(sighting.call, False) or there
    names = [step for step in pointer[len(site.core) :] if isinstance(step, str)][:1]
    for parameter in site.endpoint.arguments if names else ():
        if parameter[0] == "query" or (parameter[0] == "body" and site.endpoint.reads):
            sent = {call: call.sent(parameter) for call in by_call}
            for condition, holds in _conditions(site, parameter, names[0], sent, all(shown.values())):
                if holds == by_call:
                    return condition
    return None


def _conditions(
    site: Site, parameter: Pointer, name: str, sent: Mapping[Call, object], always: bool
) -> Iterator[tuple[Expr, dict[Call, bool]]]:
    if not all(is_scalar(one) or isinstance(one, bool) for value in sent.values() for one in as_list(value)):
        return
    value, given = Input(parameter), {call: v is not ABSENT for call, v in sent.items()}
    mentions = apply("mentions", value, Const(name))
    named = {call: FUNCTIONS["mentions"](v, name) for call, v in sent.items()}
    selecting = conventions.has(name_of(parameter), conventions.SELECTIONS)
    if not any(given.values()) or (always and not selecting):
        return
    if any(named.values()) and not (site.parent is None and _narrows(site, parameter) and always):
        yield mentions, named
    if selecting and site.parent is None and _narrows(site, parameter):
        yield apply("or", apply("not", apply("sent", value)), mentions), {c: named[c] or not given[c] for c in sent}
    if not always and (selecting or likeness(name_of(parameter), name) or _varies_by_row(site, parameter)):
        flags = {call: FUNCTIONS["boolean"](v) is True for call, v in sent.items()}
        yield apply("boolean", value), flags
        for option in dict.fromkeys(text(v) for v in sent.values() if v is not ABSENT):
            yield apply("eq", value, Const(option)), {call: text(v) == option for call, v in sent.items()}
            yield apply("ne", value, Const(option)), {call: text(v) != option for call, v in sent.items()}


def _narrows(site: Site, parameter: Pointer) -> bool:
    """Whether objects have fewer members when a parameter is sent."""
    sizes = [(len(s.core), s.call.sent(parameter) is not ABSENT) for s in site.sightings]
    without = [size for size, sent in sizes if not sent]
    if not without:
        return not conventions.has(name_of(parameter), conventions.EXPANSIONS)
    return min(size for size, _ in sizes) < min(without)


def _varies_by_row(site: Site, parameter: Pointer) -> bool:
    """Whether one row has other members in a call that sends the parameter than in one that does not."""
    forms: dict[tuple[object, bool], set[str]] = {}
    for sighting in site.sightings:
        forms[sighting.entity, sighting.call.sent(parameter) is ABSENT] = set(sighting.core)
    compared = [form != forms[row, False] for (row, absent), form in forms.items() if absent and (row, False) in forms]
    return bool(compared) and all(compared)
