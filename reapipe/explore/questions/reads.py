"""What a read answers for other rows, with other filters, and where two meanings of a filter both fit."""

from collections.abc import Callable, Iterator
from functools import partial

from reapipe.explore.calls import Call, Slot, Template
from reapipe.explore.driver import Driver
from reapipe.explore.questions.question import Question, Topic, changing
from reapipe.explore.safety.guard import Forbidden
from reapipe.jsontext import Json
from reapipe.model import lexicon
from reapipe.model.values import ABSENT, GUESSED, as_list, number, text
from reapipe.model.words import normal
from reapipe.tasks.generator.views import RowView

READ = Topic("a read with other values", 5, share=28, is_always_open=True, is_plain=True)
REPLAYED = Topic("a read that the copy can only replay", 9, is_always_open=True, is_plain=True)
UNREAD = Topic("a row or a list that was never read", 4, is_plain=True)
GUESS = Topic("a row whose cells are guessed", 8, is_plain=True)
BARE = Topic("a row with empty members", 6, is_always_open=True, is_plain=True)
ALONE = Topic("a parameter by itself", 4, is_always_open=True)
RIVAL = Topic("two meanings of a filter that both fit", 3, is_always_open=True)
NOTHING = Topic("a filter that no row passes", 3, share=1, is_always_open=True)
PAGE = Topic("a page of a list", 5, share=4, is_always_open=True)
BAD_PARAMETER = Topic("a parameter with a bad value", 4.5, share=1, is_always_open=True)
UNSTEADY = Topic("a number that the application may measure", 6, is_always_open=True)

_TIMES, _MOST_ROWS = 2, 40
_OPPOSITES = {"asc": "desc", "ASC": "DESC", "true": "false", "ascending": "descending"}
_OPPOSITES |= {other: one for one, other in _OPPOSITES.items()}


def other_values(driver: Driver, template: Template) -> Iterator[Question]:
    if template.writes:
        return
    coverage = driver.mirror.environment.coverage.get(template.tool.name)
    is_replayed = coverage and not coverage.from_state and template.anchor
    times = {READ: _TIMES if template.slots_as("term") else 1, REPLAYED: _TIMES if is_replayed else 0}
    for topic, time in ((topic, time) for topic, most in times.items() for time in range(most)):
        yield Question(
            topic, template, f"{_spelling(template)} {time}", lambda driver: driver.ask(driver.draft(template))
        )
    for slot in template.slots_as("literal"):
        for value in _related_words(slot):
            yield changing(READ, template, slot, value, text(value))
    chosen = [slot for slot in template.slots_as("term", "literal") if slot.pointer[0] == "query"]
    is_always_sent = all(one.slots for one in driver.templates if one.tool is template.tool)
    for slot in chosen if len(chosen) > 1 or is_always_sent else ():
        yield changing(ALONE, template, slot, ABSENT, _spelling(template))


def unread_rows(driver: Driver, template: Template) -> Iterator[Question]:
    """An item whose cells are guessed, or a parent whose children were never listed."""
    plainest = min((one for one in driver.templates if one.tool is template.tool), key=lambda one: len(one.slots))
    is_read = not template.writes and template.kind != "unknown"  # It may mark the row that it opens.
    if is_read and template.anchor and template is plainest and not template.slots_as("term"):
        rows = sorted(driver.mirror.rows(template.anchor), key=lambda row: GUESSED not in row.stored)
        for row in (row for row in rows[:_MOST_ROWS] if row.id not in driver.ours):
            is_guessed = GUESSED in row.stored and not template.lists
            yield Question(GUESS if is_guessed else UNREAD, template, text(row.id[1]), partial(_read, template, row))


def bare_rows(driver: Driver, template: Template) -> Iterator[Question]:
    """An application may spell an empty member as null or as `[]`, or leave it out."""
    if template.kind == "read" and template.anchor and not template.lists and template.slots_as("literal"):
        rows = driver.mirror.rows(template.anchor)[:_MOST_ROWS]
        for column in driver.mirror.environment.compiler.tables[template.anchor].references:
            if row := next((row for row in rows if row.knows(column) and not row.follow(column)), None):
                yield Question(BARE, template, f"{_spelling(template)} {column}", partial(_read, template, row))


def measurements(driver: Driver, template: Template) -> Iterator[Question]:
    """A fraction beside the rows may be a timing, which shows only when the same read is made again."""
    answer = driver.mirror.predict(template.recorded).response.body.value if template.kind == "read" else None
    if isinstance(answer, dict) and any(isinstance(value, float) for value in answer.values()):
        yield Question(UNSTEADY, template, "", partial(_read_thrice, template))


def rival_meanings(driver: Driver, template: Template) -> Iterator[Question]:
    """A whole value fits both "equals" and "contains", and one in its own case tells nothing of the other."""
    for slot in template.slots_as("term"):
        if isinstance(slot.value, str) and number(slot.value) is None and slot.value not in _OPPOSITES:
            yield changing(RIVAL, template, slot, partial(_respelt, slot, str.swapcase), f"case {slot.path}")
            yield changing(RIVAL, template, slot, partial(_respelt, slot, lambda word: word[1:-1]), f"part {slot.path}")
        if not isinstance(slot.value, bool):
            yield changing(NOTHING, template, slot, partial(_unheld, slot), str(slot.path))


def pages(driver: Driver, template: Template) -> Iterator[Question]:
    for slot in template.slots_as("literal") if template.lists and not template.writes else ():
        if (recorded := number(slot.value)) is not None and normal(slot.name) in lexicon.PAGING:
            is_size = normal(slot.name) in lexicon.LIMITS
            for value in (2, int(recorded) + 3, 1000) if is_size else (int(recorded) + 1, 90):
                yield changing(PAGE, template, slot, slot.spelling(value), str(value))
            for value in (-1, 0):
                yield changing(BAD_PARAMETER, template, slot, slot.spelling(value), str(value))


def bad_parameters(driver: Driver, template: Template) -> Iterator[Question]:
    for slot in template.slots_as("literal", "term") if not template.writes else ():
        is_free = slot.role == "term" and driver.values.is_free_text(slot)
        if slot.pointer[0] in ("query", "body") and not is_free:
            yield changing(BAD_PARAMETER, template, slot, partial(_nonsense, slot))
        if is_free and len(slot.pointer) == 2 and slot.pointer[0] == "query":
            yield changing(BAD_PARAMETER, template, slot, "", "empty")


def _spelling(template: Template) -> str:
    return " ".join(f"{slot}={slot.path or text(slot.value)}" for slot in template.slots_as("term", "literal"))


def _related_words(slot: Slot) -> Iterator[Json]:
    """The words that usually go with a word: the other direction, or the other states."""
    value = slot.value
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, str):
        yield from sorted(word for family in lexicon.VALUE_FAMILIES if value in family for word in family - {value})


def _read(template: Template, row: RowView, driver: Driver) -> bool:
    if driver.mirror.row(row.id) is None:
        raise Forbidden("the row is gone")
    driver.ask(driver.draft(template, row))
    seen = driver.mirror.row(row.id) or row
    return any(seen.stored.get(name) != row.stored.get(name) for name in row.stored.get(GUESSED, ()))


def _read_thrice(template: Template, driver: Driver) -> None:
    for call in [driver.draft(template)] * 3:
        driver.ask(call)


def _respelt(slot: Slot, change: Callable[[str], str], driver: Driver, call: Call) -> Json:
    word = driver.drafter.term(slot._replace(value=slot.part or slot.value, part=""), call.anchor)
    return slot.spelling(change(text(word)) or word)


def _unheld(slot: Slot, driver: Driver, call: Call) -> Json:
    return slot.spelling(driver.inventor.missing_key(slot.part or next(iter(as_list(slot.value)))))


def _nonsense(slot: Slot, driver: Driver, call: Call) -> Json:
    word = driver.inventor.word().replace("-", "_")
    return slot.spelling(word) if isinstance(slot.value, list) or slot.part else word
