"""Deal with the arguments of a recorded write that tasks do not vary: those that are no sayable field or anchor."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.jsontext import Json, dumps
from reapipe.model.values import ABSENT, DOUBTED, Pointer, is_blank, leaves, pick, scalars
from reapipe.tasks.expectations import differences
from reapipe.tasks.generator.call_templates import CallTemplate
from reapipe.tasks.generator.english import can_say, is_sayable
from reapipe.tasks.solving import Unsolved, call, put

_LONGEST = 160


def without_unstated(
    served: Served, before: State, template: CallTemplate, calls: Sequence[Json]
) -> CallTemplate | None:
    """The template less those that it can do without, and with `literals` for those whose values end up in the state.

    None if one of these is too long or too opaque to quote. `calls` are the arguments of the tool's recorded calls.
    """

    def outcome(arguments: dict[str, Json]) -> tuple[set[str], Json] | None:
        with suppress(Unsolved):
            answer, after = call(served, before, template.tool, arguments)
            rows = [{**one.new, DOUBTED: None} for one in differences(before, after) if one.old != one.new]
            return {doubt.note for doubt in answer.doubts}, rows
        return None

    arguments, literals = template.arguments, []
    if template.kind == "create":
        fields = (one for one in template.fields if one.via or can_say(one.fixed or pick(arguments, one.pointer)))
        template = template._replace(fields=tuple(fields))
    if (recorded := outcome(arguments)) is None:
        return None
    for pointer, value in _unstated(template):
        shorter = outcome(put(arguments, pointer, ABSENT)) if isinstance(pointer[-1], str) else None
        if shorter and shorter[1] and shorter[0] <= recorded[0] and (pointer[0] == "body" or shorter[1] == recorded[1]):
            arguments, recorded = put(arguments, pointer, ABSENT), shorter
            continue
        altered = (put(arguments, at, one) for at, leaf in leaves(value, pointer) for one in _altered(leaf, at, calls))
        if not is_blank(value) and any(
            (other := outcome(one)) and other[1] and other[1] != recorded[1] for one in altered
        ):
            if not _can_quote(value):
                return None
            literals.append((".".join(step for step in pointer if isinstance(step, str)).removeprefix("body."), value))
    return template._replace(arguments=arguments, literals=tuple(literals))


def _can_quote(value: Json) -> bool:
    is_plain = all(is_sayable(one) or one == "" or not isinstance(one, str) or "://" in one for one in scalars(value))
    return is_plain and len(dumps(value)) <= _LONGEST


def _unstated(template: CallTemplate) -> Iterator[tuple[Pointer, Json]]:
    stated = [field.pointer for field in template.fields] + [one.pointer for one in template.anchor_arguments]

    def is_whole(pointer: Pointer, _: Json) -> bool:
        return bool(pointer) and not any(one[: len(pointer)] == pointer != one for one in stated)

    is_action = not template.fields and template.kind != "create"
    return (leaf for leaf in leaves(template.arguments, keep_whole=is_whole) if leaf[0] not in stated and not is_action)


def _altered(value: Json, at: Pointer, calls: Sequence[Json]) -> list[Json]:
    """Some other values that a call might take in its place."""
    recorded = (pick(sent, at) for sent in calls)
    others = list(islice((one for one in recorded if one is not ABSENT and one != value), 2))
    if isinstance(value, bool):
        return [not value]
    return others + (
        [value + "x"] if isinstance(value, str) else [value + 1, value - 1] if isinstance(value, int) else []
    )
