"""Deal with the arguments of a recorded write that no instruction would state: those that are no field or anchor."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from reapipe.engine.state import State
from reapipe.episodes.loading import Served
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT, DOUBTED, Pointer, leaves, pick
from reapipe.tasks.expectations import differences
from reapipe.tasks.generator.call_templates import CallTemplate
from reapipe.tasks.solving import Unsolved, call, put


def without_unstated(
    served: Served, before: State, template: CallTemplate, calls: Sequence[Json]
) -> CallTemplate | None:
    """The template less those that it can do without. None if it needs one whose value ends up in the state.

    `calls` are the arguments of the tool's recorded calls.
    """

    def outcome(arguments: dict[str, Json]) -> tuple[set[str], Json] | None:
        with suppress(Unsolved):
            answer, after = call(served, before, template.tool, arguments)
            rows = [{**one.new, DOUBTED: None} for one in differences(before, after) if one.old != one.new]
            return {doubt.note for doubt in answer.doubts}, rows
        return None

    arguments = template.arguments
    if (recorded := outcome(arguments)) is None:
        return None
    for pointer, value in _unstated(template):
        shorter = outcome(put(arguments, pointer, ABSENT)) if isinstance(pointer[-1], str) else None
        if shorter and shorter[1] and shorter[0] <= recorded[0] and (pointer[0] == "body" or shorter[1] == recorded[1]):
            arguments, recorded = put(arguments, pointer, ABSENT), shorter
            continue
        for at, leaf in leaves(value, pointer):
            others = (outcome(put(arguments, at, one)) for one in _altered(leaf, (pick(sent, at) for sent in calls)))
            if any(other and other[1] and other[1] != recorded[1] for other in others):
                return None
    return template._replace(arguments=arguments)


def _unstated(template: CallTemplate) -> Iterator[tuple[Pointer, Json]]:
    stated = [field.pointer for field in template.fields] + [one.pointer for one in template.anchor_arguments]

    def is_whole(pointer: Pointer, _: Json) -> bool:
        return bool(pointer) and not any(one[: len(pointer)] == pointer != one for one in stated)

    is_action = not template.fields
    return (leaf for leaf in leaves(template.arguments, keep_whole=is_whole) if leaf[0] not in stated and not is_action)


def _altered(value: Json, recorded: Iterable[Json]) -> list[Json]:
    """Some other values that a call might take in its place."""
    others = list(islice((one for one in recorded if one is not ABSENT and one != value), 2))
    if isinstance(value, bool):
        return [not value]
    return others + (
        [value + "x"] if isinstance(value, str) else [value + 1, value - 1] if isinstance(value, int) else []
    )
