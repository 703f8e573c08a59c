"""What `verify` and `explore` print."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from reapipe.capture.bodies import content_of
from reapipe.cli.text.differences import differing_steps
from reapipe.cli.text.progress import Progress
from reapipe.cli.text.terminal import counted, print_json, say, table
from reapipe.explore.applications import Rehearsal
from reapipe.explore.exploring import Exploration, Figures
from reapipe.explore.run import Ending, Step
from reapipe.explore.target import Target
from reapipe.explore.verifying import Agreement, Verification
from reapipe.model.words import listed
from reapipe.pipeline.recipe import Recipe

_NOTABLE_LOSS = 5
"""In percentage points."""
_CALLS_A_LINE, _MOST_NAMED, _LONGEST_BODY = 50, 6, 300


class CallProgress:
    """Without a terminal, a line for each stage and every so many calls."""

    def __init__(self, calls: int) -> None:
        self._progress, self._calls, self._last = Progress(calls, bar=True), calls, (0, "")

    def close(self) -> None:
        self._progress.close()

    def note(self, step: Step) -> None:
        self._progress.reach(step.calls)
        if self._progress.has_bar:
            self._progress.starting(step.question or step.stage)
        elif self._last != (now := (step.calls // _CALLS_A_LINE, step.stage)):
            self._progress.starting(f"{step.calls}/{self._calls} calls: {step.stage}")
            self._last = now


class DryRun:
    def __init__(self, rehearsal: Rehearsal, target: Target) -> None:
        self._rehearsal, self._target, self._purposes = rehearsal, target, dict[int, str]()

    def note(self, step: Step) -> None:
        self._purposes[len(self._rehearsal.exchanges)] = step.question or step.stage

    def show(self, *, as_json: bool) -> None:
        calls, purpose = [], ""
        for place, exchange in enumerate(self._rehearsal.exchanges):
            body = self._target.conceal(content_of(exchange.request.body).decode(errors="replace"))
            purpose = self._purposes.get(place, purpose)
            calls.append({"purpose": purpose, "request": self._target.describe(exchange.request), "body": body})
        if as_json:
            print_json({"version": 1, "calls": calls})
            return
        for before, call in zip([{}, *calls], calls, strict=False):
            if call["purpose"] != before.get("purpose"):
                say(f"# {call['purpose']}")
            say(f"{call['request']} {' '.join(call['body'].split())[:_LONGEST_BODY]}".rstrip())
        say("\nNothing was sent. The copy stood in for the application, so the real calls may name other rows.")


def exploration_text(result: Exploration, recipe: Recipe, declared: Recipe, out: Path | None) -> str:
    asked, calls = counted(sum(result.topics.values()), "question"), counted(result.calls, "call")
    lines = [f"Asked {asked} in {calls} and {counted(result.rounds, 'round')}."]
    if result.before and result.after:
        lines += [
            "",
            *table(
                list(zip(*map(_figures, ("", "before", "after"), (None, result.before, result.after)), strict=True))
            ),
        ]
        lines += ["", "The last copy has learned from the new calls. `reapipe verify` measures it on others."]
        if result.after.reproduced < result.before.reproduced - _NOTABLE_LOSS:
            lines += ["It is worse on the recorded calls than it was. `reapipe check` shows where."]
        if result.after.open_questions:
            lines += ["More --calls would settle more questions."]
    lines += _unasked(result.unasked)
    lines += ["", _next_step(recipe, declared, out)] if out else []
    return "\n".join([*lines, *_aftermath(result)])


def _next_step(recipe: Recipe, declared: Recipe, out: Path) -> str:
    if out.resolve() in [path.resolve() for path in declared.captures]:
        return f"The next build of {recipe.label} will use them."
    if recipe.declared:
        return f"To use them, add {out} to the `captures` of {recipe.label} in its pipeline file."
    files = {"openapi": recipe.openapi, "schema": recipe.schema, "rules": recipe.rules}
    options = [part for name, file in files.items() if file for part in (f"--{name}", file)]
    command = shlex.join(map(str, (*recipe.captures, out, *options)))
    return f"To use them: reapipe serve {command}\nOr list the same files as `captures` in a pipeline file."


def verification_text(result: Verification, show: int) -> str:
    if not (whole := result.agreement).score.steps:
        return "\n".join(["No call was compared.", *_aftermath(result)])
    share = f"{whole.score.agreement:.1f}% (95% interval {_interval(whole)})"
    lines = [f"The copy agrees with the application on {whole.score.agreed} of {whole.score.steps} calls: {share}."]
    lines += [f"Another {result.unjudged} brought its rows into step, and made and removed rows to ask about."]
    if not result.is_in_step:
        lines += ["The calls were too few to read every row, so some differences may be in the data. Raise --calls."]
    tools = sorted(result.tools.items(), key=lambda item: item[1].score.agreement)
    rows = [
        (name, one.score.steps, f"{one.score.agreement:.1f}%", _interval(one), one.score.false_successes)
        for name, one in (*tools, ("all", whole))
    ]
    lines += ["", *table([("tool", "calls", "agree", "interval", "false successes"), *rows])] if tools else []
    lines += differing_steps({"": result.steps}, show)
    return "\n".join([*lines, *_unasked(result.unasked), *_aftermath(result)])


def _interval(agreement: Agreement) -> str:
    return f"{agreement.low:.0f} to {agreement.high:.0f}"


def _figures(heading: str, figures: Figures | None) -> list[str]:
    if figures is None:
        return [
            "",
            "tools that answer from the state",
            "open questions",
            "varied calls that it is sure of",
            "recorded calls that it gets right",
            "new calls that it gets right",
            "false successes among them",
        ]
    score = figures.score
    return [
        heading,
        f"{figures.from_state} of {figures.tools}",
        str(figures.open_questions),
        f"{figures.sure:.0f}%",
        f"{figures.reproduced:.0f}%",
        f"{score.agreement:.0f}%",
        str(score.false_successes),
    ]


def _unasked(causes: Mapping[str, str]) -> Iterator[str]:
    by_cause = defaultdict(list)
    for tool, cause in causes.items():
        by_cause[cause].append(tool)
    if by_cause:
        yield "\nNot called:"
    yield from (f"  {listed(tools, _MOST_NAMED)}: {cause}" for cause, tools in by_cause.items())


def _aftermath(result: Ending) -> Iterator[str]:
    if result.changed:
        yield f"\n{counted(len(result.changed), 'row')} of yours changed after a call that should not have."
        changed = [(one.table, one.key, one.tool) for one in result.changed]
        yield from (f"  {line}" for line in table([("table", "key", "after"), *changed]))
    if result.leftovers:
        yield f"\n{counted(len(result.leftovers), 'row')} could not be removed. This run's mark is {result.mark}."
        rows = [(one.table, one.key or "?", one.name, one.reason) for one in result.leftovers]
        yield from (f"  {line}" for line in table([("table", "key", "name", "why"), *rows]))
