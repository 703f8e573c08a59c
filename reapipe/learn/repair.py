"""Where the judge finds differences, try the runners-up of the decisions to blame. Keep those that score higher."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from typing import TypeAlias

from reapipe.judge import Verdict
from reapipe.learn.declared.lines import followed
from reapipe.learn.dependence import dependants
from reapipe.learn.facts import Declared
from reapipe.learn.fit import STEPS as FIT_STEPS
from reapipe.learn.fit import Fitted, Traffic, fit
from reapipe.learn.schema import Choice, Decision, Schema
from reapipe.model.schema_lines import Place

STEPS = 750_000
"""The budget of one capture's further fits. Only the first whole refit may overrun it."""
_MOST_TRIALS = 8
_GAIN_TO_FORGET = 0.05
_FEWEST_FAULTS = 2
"""How many calls a decision must be to blame for, and another must gain. One odd call says little against it."""

Refit: TypeAlias = Callable[[Schema, frozenset[str]], Fitted]
"""Fits the calls to some of the tools."""


def fit_and_repair(
    traffic: Traffic, given: Schema | None = None, *, steps: int = FIT_STEPS, without: Container[str] = ()
) -> Fitted:
    def refit(schema: Schema, names: frozenset[str]) -> Fitted:
        return fit(traffic.only(names), schema, steps=steps, without=without)

    first = fit(traffic, given or Schema(), steps=steps, without=without)
    return first if "repair" in without else repair(first, refit, declared=traffic.declared)


def repair(first: Fitted, refit: Refit, steps: int = STEPS, declared: Declared | None = None) -> Fitted:
    """Only the changed decisions are kept fixed, so that those which follow from them are made afresh.

    No gain makes up for one of the `declared` lines, which a change elsewhere could undo.
    """
    fits, everything = _Fits(first, refit, steps), frozenset(first.footprints)
    best, fixed, tried = first, first.given, set[tuple[str, str, Choice]]()

    def trials() -> Iterator[tuple[Decision, Choice, frozenset[str]]]:
        for decision, choice in _suspects(best):
            is_new = (decision.aspect, decision.subject, choice) not in tried
            if is_new and fits.affords(fixed, part := _part_to_try(best, decision, choice)):
                yield decision, choice, part

    while len(tried) < 2 * _MOST_TRIALS and (trial := next(trials(), None)):
        decision, choice, part = trial
        tried |= {(decision.aspect, decision.subject, each) for each in (choice, decision.choice)}
        schema, least = fixed.choosing(decision, choice), _least_gain(best, decision, choice)
        gains = all(score(fits(schema, tools)) - score(fits(fixed, tools)) >= least for tools in (part, everything))
        if gains and _followed(best, declared) <= _followed(fits(schema, everything), declared):
            best, fixed = fits(schema, everything), schema
    return best


def _followed(fitted: Fitted, declared: Declared | None) -> set[Place]:
    return followed(declared, fitted.survey) if declared and fitted.survey else set()


class _Fits:
    """Makes each fit once, and counts what they take."""

    def __init__(self, first: Fitted, refit: Refit, steps: int) -> None:
        self._first, self._refit, self._steps = first, refit, steps
        self._made = {(first.given, frozenset(first.footprints)): first}

    def __call__(self, schema: Schema, tools: frozenset[str]) -> Fitted:
        if (schema, tools) not in self._made:
            self._made[schema, tools] = self._refit(schema, tools)
            self._steps -= self._made[schema, tools].steps
        return self._made[schema, tools]

    def affords(self, schema: Schema, tools: frozenset[str]) -> bool:
        """Whether the budget covers a trial. The whole fit that may follow it counts, unless it would be the first."""
        known, everything = self._made.get((schema, tools)), frozenset(self._first.footprints)
        steps = known.steps if known else self._first.steps * _share(self._first, tools)
        has_refitted = sum(fitted == everything for _, fitted in self._made) > 1
        return self._steps >= steps + self._first.steps * (has_refitted and tools != everything)


def _part_to_try(best: Fitted, decision: Decision, choice: Choice) -> frozenset[str]:
    """A part is fitted with and without the change, which saves nothing unless it is less than half of the whole."""
    part = dependants(best.footprints, decision, choice)
    return part if _share(best, part) < 1 / 2 else frozenset(best.footprints)


def _share(fitted: Fitted, tools: frozenset[str]) -> float:
    cells = {name: footprint.cells for name, footprint in fitted.footprints.items()}
    return sum(cells[name] for name in tools) / max(1, sum(cells.values()))


def _least_gain(best: Fitted, decision: Decision, choice: Choice) -> float:
    """Without a key, or the reference or formula that they follow from, values are remembered, which flatters."""
    forgets = {"keys": not choice, "formulas": not choice, "references": bool(decision.choice)}.get(decision.aspect, 0)
    return max(_FEWEST_FAULTS, forgets * _GAIN_TO_FORGET * len(best.verdicts))


def score(fitted: Fitted) -> int:
    """How many calls the model itself gets right, less one for each table, since any call fits a table of its own.

    A recording always agrees with its own call, and so does a write that no read confirms. They show nothing.
    """
    confirmed = {entry.tool for entry in fitted.model.coverage if entry.from_state}
    right = sum(_is_right(verdict) and verdict.tool in confirmed for verdict in fitted.verdicts)
    return right - len(fitted.model.tables)


def _is_right(verdict: Verdict) -> bool:
    return verdict.agrees and verdict.source == "state"


def _suspects(fitted: Fitted) -> Iterator[tuple[Decision, Choice]]:
    """Each runner-up of each decision that may be to blame, those with the most faults to answer for first."""
    faults: dict[str | None, dict[int, Verdict]] = defaultdict(dict)
    for verdict in (verdict for verdict in fitted.verdicts if not _is_right(verdict)):
        for tool in {verdict.tool, *(each.blame.tool for each in verdict.differences if each.blame)}:
            faults[tool][id(verdict)] = verdict

    def weight(decision: Decision) -> int:
        near = {key: fault for tool in decision.tools for key, fault in faults[tool].items()}
        return sum(_is_to_blame(decision, fault) for fault in near.values())

    weights = {each: weight(each) for each in fitted.schema.decisions if each.runners_up}
    options = [(each, place) for each in weights for place in range(len(each.runners_up))]
    for decision, place in sorted(options, key=lambda option: -weights[option[0]] / (1 + option[1])):
        if weights[decision] >= _FEWEST_FAULTS:
            yield decision, decision.runners_up[place]


def _is_to_blame(decision: Decision, verdict: Verdict) -> bool:
    """A decision about a column answers for differences in it, and any other for the wrong rows or statuses."""
    if not verdict.differences:
        return verdict.tool in decision.tools and decision.aspect in ("keys", "tables")
    for difference in verdict.differences:
        blame, is_of_rows = difference.blame, difference.kind not in ("value", "order", "clock-format")
        if not {verdict.tool, blame and blame.tool}.isdisjoint(decision.tools):
            if decision.aspect not in ("references", "formulas"):
                if is_of_rows:
                    return True
            elif decision.subject.rpartition(".")[2] in difference.pointer.split("/"):
                return True
    return False
