"""Where the limits of a number or a length lie. Any limit between a refused value and an accepted one fits both."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial

from reapipe.explore.calls import Slot, Template
from reapipe.explore.questions.question import Question, Topic
from reapipe.explore.values import is_far_reaching
from reapipe.explore.visit import Visit
from reapipe.jsontext import NUMBERS, Json
from reapipe.model.clocks import read_clock
from reapipe.model.values import text

BOUND = Topic("the limits of a number", 7, share=1.5, is_unseen=True)
LENGTH = Topic("the longest text", 2, is_unseen=True)

_MOST_STEPS = 5
_FAR, _LONG = 100, 300


def bounds(visit: Visit, template: Template) -> Iterator[Question]:
    for slot in template.having("field"):
        if type(slot.value) in NUMBERS and not (read_clock(slot.value) or is_far_reaching(slot)):
            known = visit.values.choices(slot) or [slot.value]
            highest, lowest = math.ceil(max(known)), math.floor(min(known))
            yield Question(
                BOUND,
                template,
                f"{slot} high",
                partial(_search, template, slot, highest, _FAR * max(highest, 1) + 1, None),
            )
            if lowest >= 0:
                yield Question(BOUND, template, f"{slot} low", partial(_search, template, slot, lowest, -3, None))
        elif isinstance(slot.value, str) and slot.pointer[0] == "body" and visit.values.is_free_text(slot):
            usual = len(visit.inventor.mark) + 8
            yield Question(LENGTH, template, str(slot), partial(_search, template, slot, usual, _LONG, _padded))


def _search(
    template: Template, slot: Slot, good: int, far: int, spell: Callable[[Json, int], Json] | None, visit: Visit
) -> None:
    """Go far out, and if that is refused, close in on the limit. A number in the refusal is tried first."""
    bad, value = None, far
    for _ in range(_MOST_STEPS):
        call = visit.draft(template)
        reply = visit.ask(
            call.having(slot.pointer, spell(call.sent(slot), value) if spell else value), faulty=bool(spell)
        )
        good, bad = (value, bad) if reply.accepted else (good, value)
        if bad is None or abs(bad - good) == 1:
            return
        step = 1 if bad > good else -1
        stated = [
            n
            for n in map(int, re.findall(r"-?\d{1,9}\b", text(reply.exchange.response.body.value)))
            if 0 <= (n - good) * step < (bad - good) * step
        ]
        if spell and not (stated or reply.accepted):
            return
        if stated and not reply.accepted:
            good = min(stated, key=lambda n: abs(n - good))
        value = good + step if value == far or stated else (good + bad) // 2
        if value == bad:
            return


def _padded(name: Json, length: int) -> Json:
    start, at, rest = name.partition("@")
    return start + "o" * (length - len(name)) + at + rest
