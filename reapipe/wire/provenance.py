"""Carry the source and the doubts of some answers over to the response that a dialect made of them."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Response
from reapipe.model.values import ABSENT, Pointer, pick, same, steps_of, write_pointer


def combined(response: Response, answers: Sequence[Answer], *doubts: Doubt) -> Answer:
    """One answer for several, with any doubts of the dialect's own. It is a recording if any of them is."""
    if not answers:
        return Answer(response, "state", doubts=doubts)
    main = next((answer for answer in answers if answer.source == "recording"), answers[0])
    if len(answers) == 1 and not (main.doubts or doubts):
        return replace(main, response=response)
    return replace(
        main,
        response=response,
        exact=all(answer.exact for answer in answers),
        guessed=tuple(dict.fromkeys(cell for answer in answers for cell in answer.guessed)),
        rules=tuple(dict.fromkeys(name for answer in answers for name in answer.rules)),
        doubts=tuple(dict.fromkeys([*_moved(answers, response.body.value), *doubts])),
    )


def _moved(answers: Sequence[Answer], body: Json) -> Iterator[Doubt]:
    """A doubt points to wherever its value now stands under the same name, or else to the whole answer."""
    places: dict[str | int, list[tuple[Pointer, Json]]] = {}
    for answer in answers:
        old = answer.response.body.value
        if old is body:
            yield from answer.doubts
            continue
        if answer.doubts and not places:
            for at, part in _parts(body, ()):
                places.setdefault(at[-1], []).append((at, part))
        for doubt in answer.doubts:
            pointers = [new for pointer in doubt.pointers for new in _places_of(steps_of(pointer), old, places)]
            yield replace(doubt, pointers=tuple(dict.fromkeys(pointers)))


def _places_of(steps: Pointer, old: Json, places: dict[str | int, list[tuple[Pointer, Json]]]) -> list[str]:
    if not steps or (value := pick(old, steps)) is ABSENT:
        return [""]
    positions = [step for step in steps if isinstance(step, int)]
    found = [at for at, part in places.get(steps[-1], ()) if same(part, value)]
    in_same_items = [at for at in found if [step for step in at if isinstance(step, int)] == positions]
    return [write_pointer(*at) for at in in_same_items or found] or [""]


def _parts(value: Json, at: Pointer) -> Iterator[tuple[Pointer, Json]]:
    members = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else ()
    for step, part in members:
        yield (*at, step), part
        yield from _parts(part, (*at, step))
