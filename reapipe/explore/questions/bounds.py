"""Where the limits of a number or a length lie. Any limit between a refused value and an accepted one fits both."""

import math
import re
from collections.abc import Callable, Iterator
from functools import partial

from reapipe.explore.calls import Slot, Template
from reapipe.explore.driver import Driver
from reapipe.explore.questions.question import Question, Topic
from reapipe.explore.sending import Reply
from reapipe.explore.values import is_far_reaching
from reapipe.jsontext import NUMBERS, Json
from reapipe.model.clocks import read_clock
from reapipe.model.values import text

BOUND = Topic("the limits of a number", 7, share=0.5, is_always_open=True)
LENGTH = Topic("the longest text", 2, is_always_open=True)

_MOST_STEPS = 9
_FAR, _LONG = 100, 300


def bounds(driver: Driver, template: Template) -> Iterator[Question]:
    for slot in template.slots_as("field"):
        if type(slot.value) in NUMBERS and not (read_clock(slot.value) or is_far_reaching(slot)):
            known = driver.values.choices(slot) or [slot.value]
            highest, lowest = math.ceil(max(known)), math.floor(min(known))
            yield Question(
                BOUND,
                template,
                f"{slot} high",
                partial(_search, template, slot, highest, _FAR * max(highest, 1) + 1, None),
            )
            if lowest >= 0:
                yield Question(BOUND, template, f"{slot} low", partial(_search, template, slot, lowest, -3, None))
        elif isinstance(slot.value, str) and slot.pointer[0] == "body" and driver.values.is_free_text(slot):
            usual = len(driver.inventor.mark) + 8
            yield Question(LENGTH, template, str(slot), partial(_search, template, slot, usual, _LONG, _padded))


def _search(
    template: Template, slot: Slot, good: int, far: int, spell: Callable[[Json, int], Json] | None, driver: Driver
) -> None:
    """Go far out, and if that is refused, close in on the limit. A length is pursued only if the refusal states one."""
    bad, value, outwards = far, far, 1 if far > good else -1
    for _ in range(_MOST_STEPS):
        call = driver.draft(template)
        sent = spell(call.sent(slot), value) if spell else value
        reply = driver.ask(call.with_value(slot.pointer, sent).odd_in(slot), faulty=bool(spell))
        good, bad = (value, bad) if reply.accepted else (good, value)
        stated = [] if reply.accepted else _numbers_in(reply, range(good, bad, outwards))
        good = min(stated, key=lambda number: abs(number - good), default=good)
        if abs(bad - good) <= 1 or (spell and not (stated or reply.accepted)):
            return
        value = good + outwards if stated or value == far else _between(good, bad)


def _between(good: int, bad: int) -> int:
    """A limit is as likely to lie between 10 and 100 as between 100 and 1,000."""
    return max(math.isqrt(good * bad), good + 1) if 0 < 2 * good < bad else (good + bad) // 2


def _numbers_in(refusal: Reply, within: range) -> list[int]:
    said = map(int, re.findall(r"-?\d{1,9}\b", text(refusal.exchange.response.body.value)))
    return [number for number in said if number in within]


def _padded(name: Json, length: int) -> Json:
    start, at, rest = name.partition("@")
    return start + "o" * (length - len(name)) + at + rest
