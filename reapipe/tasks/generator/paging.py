"""The calls that may give a list's next page. Whoever makes them can tell by the rows which one does."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from reapipe.episodes.task import Step, Take
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.values import Pointer, is_list, leaves, number, pick, text
from reapipe.model.words import normal, stems
from reapipe.tasks.solving import put


class Pager(NamedTuple):
    """An argument by which a recorded call said where its page starts."""

    pointer: Pointer
    example: Json

    def next_steps(self, step: Step, body: Json, shown: int) -> Iterator[Step]:
        """After a page with so many rows. A cursor is taken from that page's answer, which counts as step 0."""
        if number(self.example) is None:
            cursors = (
                (at, value) for at, value in leaves(body, keep_whole=is_list) if value and isinstance(value, str)
            )
            for at, cursor in cursors:
                yield Step(step.tool, put(step.arguments, self.pointer, cursor), (Take(self.pointer, 0, at),))
            return
        now = number(pick(step.arguments, self.pointer)) or 0
        for place in (now + 1, now + 2) if normal(str(self.pointer[-1])) in lexicon.PAGES else (now + shown,):
            yield Step(
                step.tool, put(step.arguments, self.pointer, text(place) if isinstance(self.example, str) else place)
            )


def pagers_in(calls: Iterable[dict[str, Json]]) -> list[Pager]:
    found = {
        at: value for arguments in calls for at, value in leaves(arguments) if at and _is_paging(str(at[-1]), value)
    }
    return [Pager(*pair) for pair in found.items()]


def _is_paging(name: str, value: Json) -> bool:
    if number(value) is not None:
        return normal(name) in lexicon.PAGES | lexicon.OFFSETS
    return isinstance(value, str) and not lexicon.CURSORS.isdisjoint(stems(name))
