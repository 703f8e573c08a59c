"""Find where a request is unlike every recorded one."""

from collections.abc import Container, Iterator, Mapping, Sequence

from reapipe.engine.scope import Unanswerable
from reapipe.jsontext import Json
from reapipe.model.expressions import Caveat
from reapipe.model.inputs import dotted
from reapipe.model.orders import Wish
from reapipe.model.terms import Filter, uses
from reapipe.model.usage import Usage, form_of, words_of
from reapipe.model.values import ABSENT, Pointer, as_list, is_blank, type_name

_LONGEST_NAME = 80
_NEVER_SENT = Usage(forms=())
_PATH_ALONE: dict[str, Json] = {"path": {}, "query": {}, "header": {}, "url": "/"}


def unrecorded_parts(usage: Usage, value: Json, at: Pointer = ()) -> list[tuple[Pointer, Caveat]]:
    """Each part of a request that no successful call sent so, or left out.

    A write of the wrong type is refused. A list of plain values is only doubted, as many take both ids and names.
    """
    if usage.types and type_name(value) not in usage.types:
        expected = " or ".join(name for name in usage.types if name != "null")
        if at[-1] != "*" or "object" in usage.types:
            raise Unanswerable("wrong-type", f"{_named(at)} must be of type {expected}, not {type_name(value)}.")
        return [(at, Caveat("novel", f"{_named(at)} is of type {type_name(value)}, and was always {expected}"))]
    if usage.members is not None and isinstance(value, dict):
        found = []
        for name, member in value.items():
            if name in usage.members or not usage.open:
                found += unrecorded_parts(usage.members.get(name, _NEVER_SENT), member, (*at, name))
        for name in usage.required:
            if value.get(name, ABSENT) is ABSENT:
                found.append(((*at, name), Caveat("assumed", f"no recorded call left out {_named((*at, name))}")))
        return found
    if usage.items and isinstance(value, list) and value:
        return [part for item in value for part in unrecorded_parts(usage.items, item, (*at, "*"))]
    return [(at, caveat)] if (caveat := _unrecorded_value(usage, value, _named(at))) else []


def takes_path_alone(usage: Usage) -> bool:
    """Whether no request that is nothing but a path, as most reads are, has an unrecorded part."""
    if not usage.open or usage.members is None or "path" in usage.members or "url" in usage.members:
        return False
    try:
        return not unrecorded_parts(usage, _PATH_ALONE)
    except Unanswerable:
        return False


def is_path_alone(inputs: Mapping[str, Json]) -> bool:
    return len(inputs) == len(_PATH_ALONE) and not (inputs["query"] or inputs["header"])


def unrecorded_filters(recorded: Mapping[str, Usage], asked: Filter) -> Iterator[Caveat]:
    for name, value in uses(asked):
        usage, named = recorded.get(name, _NEVER_SENT), f"the filter {name[:_LONGEST_NAME] or 'by text'}"
        values = [word for one in as_list(value) for word in words_of(one)] if as_list(value) else [value]
        yield from filter(None, (_unrecorded_value(usage, one, named) for one in values))


def unrecorded_orders(recorded: Container[str], wishes: Sequence[Wish]) -> Iterator[Caveat]:
    for name in (wish.name for wish in wishes if wish.name not in recorded):
        yield Caveat("assumed", f"no recorded call sorted by {name[:_LONGEST_NAME] or 'a direction alone'}")


def _unrecorded_value(usage: Usage, value: Json, named: str) -> Caveat | None:
    if value in usage.special:
        return None
    if usage.forms == () and not usage.special:
        return Caveat(
            "assumed", f"{'nothing shows the effect of' if usage.ignored else 'no recorded call sent'} {named}"
        )
    if not usage.allows_form(value):
        return Caveat("novel", f"{named} is {form_of(value)}, as in no recorded call")
    if usage.words is not None and not is_blank(value) and not set(words_of(value)).issubset(usage.words):
        unused = ", and the copy makes no use of it" * usage.ignored
        return Caveat("novel", f"{named} has a value that no recorded call sent{unused}")
    return None


def _named(pointer: Pointer) -> str:
    return dotted(pointer)[:_LONGEST_NAME]
