"""The questions that can be put to an application. Each family is one function in `UNITS`."""

from collections.abc import Callable, Iterable

from reapipe.explore.calls import Template
from reapipe.explore.driver import Driver
from reapipe.explore.questions import analogies, bounds, effects, mistakes, reads
from reapipe.explore.questions.question import Question, Topic

__all__ = ["Question", "Topic", "questions_for"]

UNITS: tuple[Callable[[Driver, Template], Iterable[Question]], ...] = (
    effects.effects,
    effects.choices,
    effects.batches,
    effects.several_values,
    effects.deletes_with_children,
    effects.unsent_members,
    mistakes.missing_rows,
    mistakes.missing_members,
    mistakes.taken_values,
    mistakes.bad_values,
    bounds.bounds,
    reads.other_values,
    reads.unread_rows,
    reads.bare_rows,
    reads.measurements,
    reads.rival_meanings,
    reads.pages,
    reads.bad_parameters,
    analogies.other_columns,
    analogies.lent_parameters,
    analogies.combined_parameters,
    analogies.searched_columns,
)


def questions_for(driver: Driver, *, by_analogy: bool = True) -> list[Question]:
    """Where several templates of a tool raise one question, the first asks it."""
    templates = [*driver.templates, *(analogies.with_siblings_members(driver.templates) if by_analogy else ())]
    found: dict[object, Question] = {}
    for question in (question for template in templates for unit in UNITS for question in unit(driver, template)):
        found.setdefault(question.key, question)
    return list(found.values())
