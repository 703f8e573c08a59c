"""Compose a task of parts, to a given depth, and accept it only if its solution earns its reward."""

from collections.abc import Callable
from contextlib import suppress

from msgspec.structs import replace

from reapipe.engine.scope import Unanswerable
from reapipe.episodes.rewards import reward
from reapipe.episodes.task import Kind, Task
from reapipe.tasks.authoring import assemble
from reapipe.tasks.generator import write_parts
from reapipe.tasks.generator.bulk import merged
from reapipe.tasks.generator.call_templates import CallTemplate
from reapipe.tasks.generator.draft import Draft
from reapipe.tasks.generator.draws import Draws
from reapipe.tasks.generator.facts import Facts
from reapipe.tasks.generator.parts import Part
from reapipe.tasks.generator.unfair import UnfairTask, require
from reapipe.tasks.solving import Unsolved, solve

DROPPED = (UnfairTask, Unsolved, Unanswerable)
WriteMaker = Callable[[Draft, CallTemplate, int], Part]

_DEEPEST_NESTING = 3
_SETS: tuple[tuple[WriteMaker, int], ...] = (
    (write_parts.each, 1),
    (write_parts.each, 2),
    (write_parts.each, 3),
    (write_parts.branch_on_each, 2),
)
_SINGLES = ((write_parts.branch, 2), (write_parts.create_and_use, 2), (write_parts.single, 1), (write_parts.single, 2))
_TRIES = (*[_SETS] * 10, *[_SINGLES] * 16)
"""The makers for each try at a further part, with how deeply they nest. Sets fail more often, and so go first."""
_TRIES_FOR_A_TEMPLATE = 16
_A_WHILE = 101
"""So many writes that the clock and every token differ."""


def nesting(depth: int) -> int:
    return min(depth - 1, _DEEPEST_NESTING)


def workable(facts: Facts, draws: Draws) -> list[CallTemplate]:
    """The templates that give a sure write on some row, so that deep drafts waste no tries on the others."""

    def works(template: CallTemplate, attempt: int) -> bool:
        make = write_parts.single if template.anchor or template.kind == "create" else write_parts.item_everywhere
        with suppress(*DROPPED):
            draft = Draft(facts, draws.named(f"{template.name}/{attempt}"), None)
            return bool(make(draft, template, 0))
        return False

    return [one for one in facts.templates if any(works(one, attempt) for attempt in range(_TRIES_FOR_A_TEMPLATE))]


def lengthened(draft: Draft, first: Part, depth: int) -> tuple[Draft, list[Part]]:
    """Add parts until the solution has 2 calls at depth 2, 4 at depth 3, 8 at depth 4 and so on."""
    parts, draws = [first], draft.draws
    while len(draft.solution()) < 2 ** (depth - 1):
        draft, part = _further_part(draft, draws.named(len(parts)), depth)
        parts.append(part)
    return draft, parts


def with_a_flaw(
    draft: Draft, make: Callable[[Draft, str, int], Part], table: str, depth: int
) -> tuple[Draft, list[Part]]:
    """A list of parts that could be done, but for one somewhere among them for which all must be declined."""
    require(draft.facts.templates)
    draws = draft.draws
    draft, first = _further_part(draft, draws.named("first"), depth)
    draft, parts = lengthened(draft, first, depth)
    flaw = make(draft := draft.next_part(draws.named("flaw")), table, nesting(depth))
    parts.insert(draws.one(range(len(parts) + 1)), flaw)
    draft.targets = []
    return draft, parts


def _further_part(draft: Draft, draws: Draws, depth: int) -> tuple[Draft, Part]:
    """One that takes at least one more call, with a tool that the task has not used much."""
    used, calls = [write.step.tool for write in draft.writes], len(draft.solution())
    for attempt, makers in enumerate(_TRIES):
        with suppress(*DROPPED):
            trial = draft.next_part(draws.named(attempt))
            make, deepest = trial.choose(makers)
            template = min(trial.draws.some(draft.facts.templates, 3), key=lambda one: used.count(one.tool))
            part = make(trial, template, min(deepest, nesting(depth)))
            if len(trial.solution()) > calls:
                return trial, part
    raise UnfairTask


def finished(draft: Draft, parts: list[Part], seed: int | None) -> Task:
    """The task, if its solution is sure and scores 1 whatever the clock says, and doing nothing scores 0."""
    facts, solution = draft.facts, draft.solution()
    served, start = facts.served, facts.view.state
    expected = facts.expectations.of(start, draft.view.state, draft.asked, draft.answer)
    kinds = [part.kind for part in parts]
    kind: Kind = "refusal" if "refusal" in kinds else "sequence" if len(kinds) > 1 else kinds[0]
    expected, targets = replace(expected, declined=kind == "refusal"), map(facts.target, draft.targets)
    composition = tuple(part.shape for part in parts)
    task = assemble(served, _instruction(draft, parts), kind, solution, expected, targets, seed, composition)
    if any(read.changes_state for read in draft.reads()) or len(solution) < len(draft.reads()) + len(draft.writes):
        require(
            reward(served.environment, task, start, solve(served, start, solution, sure=True), draft.answer).value == 1
        )
    later = solve(served, start._replace(writes=start.writes + _A_WHILE), merged(draft.writes, first=0))
    require(reward(served.environment, task, start, later, draft.answer).value == 1)
    require(reward(served.environment, task, start, start).value == 0)
    return replace(task, tables=tuple(sorted(draft.tables)))


def _instruction(draft: Draft, parts: list[Part]) -> str:
    language = f' Use the language "{draft.language()}".' if draft.language() else ""
    if len(parts) == 1:
        return parts[0].text + language
    return "\n".join(
        [f"Do these in order.{language}", *(f"{place}. {part.text}" for place, part in enumerate(parts, 1))]
    )
