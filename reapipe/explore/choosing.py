"""Which questions are open, and which to ask next."""

from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial

from reapipe.explore.calls import Template
from reapipe.explore.driver import Driver
from reapipe.explore.questions import Question
from reapipe.explore.safety.guard import Forbidden
from reapipe.model.answer import Answer
from reapipe.model.exchange import Record

_DOUBTED = 1.3
"""How much more urgent a question is if the copy says itself that it does not know."""


class Agenda:
    """The questions that were asked, which outlast a round and a run."""

    def __init__(self, earlier: Iterable[Record]) -> None:
        self._asked = {record.invented.question for record in earlier if record.invented}
        self._times = Counter[object]()

    def open_questions(self, driver: Driver, questions: Iterable[Question]) -> dict[Question, bool]:
        """Those that can be asked and would settle something, each with whether the copy doubts its answer.

        Each is rehearsed on the copy, after a first pass has made the rows that many need.
        """
        stage, usual = driver.rehearsal(), dict[Template, set[str]]()
        for table in stage.creatable:
            stage.drafter.own_row(table)
        found = {}
        for question in (question for question in questions if question.digest not in self._asked):
            if (doubts := _rehearsed(stage, question)) is None:
                continue
            if not question.topic.is_plain:
                if (template := question.template) not in usual:
                    plain = question._replace(ask=partial(_ask_plainly, template))
                    usual[template] = _rehearsed(stage, plain) or set()
                doubts -= usual[template]
            if doubts or question.topic.is_always_open:
                found[question] = bool(doubts)
        return found

    def in_order(self, questions: dict[Question, bool]) -> Iterator[Question]:
        """The most urgent first."""
        left = dict(questions)
        while left:
            question = max(left, key=lambda one: self._urgency(one) * (_DOUBTED if left[one] else 1))
            del left[question]
            yield question

    def ask(self, driver: Driver, question: Question) -> None:
        """A topic grows less urgent each time, most of all for the same tool, but not while guesses prove wrong."""
        self._asked.add(question.digest)
        driver.question = question.digest
        if question.ask(driver) is not True:
            self._times.update([question.key[:1], question.key[:2]])

    def _urgency(self, question: Question) -> float:
        of_topic, of_tool = self._times[question.key[:1]], self._times[question.key[:2]]
        return question.topic.urgency / (1 + of_topic / 40 + of_tool / 8)


def _ask_plainly(template: Template, driver: Driver) -> None:
    driver.ask(driver.draft(template), "none")


def _rehearsed(stage: Driver, question: Question) -> set[str] | None:
    """What the copy doubts of a question's calls, or None if they may not be made."""
    trial = stage.rehearsal()
    try:
        question.ask(trial)
    except Forbidden:
        return None
    return {note for answer in trial.predictions for note in doubts_of(answer, trial)}


def unasked_tools(driver: Driver) -> dict[str, str]:
    """Each tool of which not even a sound call may be made, with the reason."""
    causes = {
        tool.name: "no recorded call of it succeeded" for tool in driver.mirror.served.catalog.api.tools if tool.records
    }
    causes |= {one.tool.name: cause for one in driver.all_templates if (cause := driver.guard.objection(one))}
    asked = set()
    for template in (template for template in driver.templates if template.tool.name not in asked):
        try:
            _ask_plainly(template, driver.rehearsal())
            asked.add(template.tool.name)
        except Forbidden as error:
            causes[template.tool.name] = str(error)
    return {name: cause for name, cause in causes.items() if name not in asked}


def doubts_of(answer: Answer, driver: Driver) -> list[str]:
    entry = driver.mirror.environment.coverage.get(answer.tool or "")
    notes = [doubt.note for doubt in answer.doubts]
    if entry and not entry.from_state:
        notes.append(entry.source)
    return notes if answer.source == "state" else [*notes, answer.reason or answer.source]
