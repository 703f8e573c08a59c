"""Find where a request goes against what is declared of its members."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, NamedTuple

from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.exchange import Request
from reapipe.model.inputs import dotted, inputs_of
from reapipe.model.members import Member
from reapipe.model.routing import Match
from reapipe.model.values import ABSENT, as_list, number, read_pointer, same, text, type_name

Fault = Literal["required", "type", "choices"]

_SPELT_BOOLEANS = (*lexicon.YES, *lexicon.NO, "on", "off")


class Breach(NamedTuple):
    pointer: str
    fault: Fault
    value: Json
    note: str
    """What the request does, such as `leaves out body.title`."""


def breaches(declared: Mapping[str, Member], request: Request, match: Match) -> Iterator[Breach]:
    """Null is no breach, since few documents say where it is taken. Nor is an empty value in a URL or a form."""
    inputs = inputs_of(request, match)
    for pointer, member in declared.items():
        steps = read_pointer(pointer)
        if steps[0] == "body" and request.body.kind in ("text", "binary", "unknown"):
            continue
        is_spelt = steps[0] != "body" or request.body.kind != "json"
        for value in values_at(inputs, steps, is_spelt=is_spelt):
            if found := _fault(member, value, dotted(tuple(steps)), is_spelt):
                yield Breach(pointer, found[0], value, found[1])


def values_at(value: Json, steps: Sequence[str], *, is_spelt: bool = False) -> Iterator[Json]:
    """Each value at a pointer, with ABSENT for each object that lacks it.

    Where values are spelt as text, a name may be repeated or hold brackets, so one value is as good as a list.
    """
    if not steps:
        yield from value if is_spelt and isinstance(value, list) else [value]
    elif steps[0] == "*" and not isinstance(value, dict):
        for item in as_list(value) if is_spelt or isinstance(value, list) else ():
            yield from values_at(item, steps[1:], is_spelt=is_spelt)
    elif isinstance(value, dict):
        if steps[0] in value:
            yield from values_at(value[steps[0]], steps[1:], is_spelt=is_spelt)
        elif len(steps) == 1 and not (is_spelt and any(name.startswith(f"{steps[0]}[") for name in value)):
            yield ABSENT


def _fault(member: Member, value: Json, name: str, is_spelt: bool) -> tuple[Fault, str] | None:
    if value is ABSENT:
        return ("required", f"leaves out {name}, which is required") if member.required else None
    if value is None or (is_spelt and value == ""):
        return None
    if member.type and not (_spells if is_spelt else _has_type)(value, member.type):
        return "type", f"sends a value for {name} that is not of type {member.type}"
    if member.choices and not any(text(one) == text(value) if is_spelt else same(one, value) for one in member.choices):
        return "choices", f"sends a value for {name} that is none of its choices"
    return None


def _has_type(value: Json, wanted: str) -> bool:
    if wanted == "integer":
        return type_name(value) == "number" and value % 1 == 0
    return type_name(value) == wanted


def _spells(value: Json, wanted: str) -> bool:
    if wanted == "boolean":
        return text(value).lower() in _SPELT_BOOLEANS
    return wanted not in ("integer", "number") or _has_type(number(value), wanted)
