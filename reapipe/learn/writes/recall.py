"""A value that no expression explains, such as a size, is still known for the bodies that were recorded."""

from collections import defaultdict

from reapipe.jsontext import Json
from reapipe.learn.writes.plans import Step
from reapipe.learn.writes.sent import contains
from reapipe.model.expressions import Const, Input, Mint, Next, Now, Unique, apply
from reapipe.model.values import is_scalar

_BODY = apply("fingerprint", Input(("body",)))


def recall(step: Step) -> None:
    """Give a new row the recorded value whenever it is made from a recorded body. The column stays unexplained."""
    assignments, kind = step.assignments, step.kind
    for column in assignments.wrong if assignments.inserts else ():
        goal, guess = assignments.goals[column], assignments.values[column]
        if column in kind.key or column in kind.links or contains(guess, Mint, Next, Now, Unique):
            continue
        seen: dict[str, list[Json]] = defaultdict(list)
        bodies = goal.context.evaluate(_BODY, goal.wanted)
        for place, value in goal.wanted.items():
            seen[bodies[place]].append(value)
        if all(isinstance(body, str) and is_scalar(only) and not more for body, (only, *more) in seen.items()):
            known = Const({body: only for body, (only,) in seen.items()})
            assignments.adopt(column, apply("lookup", _BODY, known, guess))
