"""Where the judge finds differences, try the runners-up of the decisions to blame. Keep those that score higher."""

from collections.abc import Callable, Iterator

from reapipe.judge import Verdict
from reapipe.learn.fit import Fitted
from reapipe.learn.schema import Choice, Decision, Schema

STEPS = 750_000
"""The budget of all the refits of one capture. None is begun that would overrun it."""
_MOST_REFITS = 8
_GAIN_TO_FORGET = 0.05
_FEWEST_FAULTS = 2
"""How many calls a decision must be to blame for, and another must gain. One odd call says little against it."""

_Attempt = tuple[str, str, Choice]


def repair(best: Fitted, refit: Callable[[Schema], Fitted], steps: int = STEPS) -> Fitted:
    """Only the changed decisions are kept fixed, so that those which follow from them are made afresh."""
    fixed, tried = Schema(), set[_Attempt]()
    while steps >= best.steps and len(tried) < 2 * _MOST_REFITS:
        untried = (pair for pair in _suspects(best) if (pair[0].aspect, pair[0].subject, pair[1]) not in tried)
        if (attempt := next(untried, None)) is None:
            break
        decision, choice = attempt
        tried |= {(decision.aspect, decision.subject, each) for each in (choice, decision.choice)}
        candidate = refit(schema := fixed.choosing(decision, choice))
        steps -= candidate.steps
        if score(candidate) >= score(best) + _least_gain(best, decision, choice):
            best, fixed = candidate, schema
    return best


def _least_gain(best: Fitted, decision: Decision, choice: Choice) -> float:
    """Without a key, or the reference that they followed from, values are remembered. That flatters a model."""
    forgets = {"keys": not choice, "references": bool(decision.choice)}.get(decision.aspect, False)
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
    faults = [verdict for verdict in fitted.verdicts if not _is_right(verdict)]
    weights = {each: sum(_is_to_blame(each, fault) for fault in faults) for each in fitted.schema.decisions}
    options = [(each, place) for each, weight in weights.items() for place in range(len(each.runners_up))]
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
