"""What `doit` or `reapipe build` prints at the end of a run: a JSON document, or the same as text."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import msgspec

from reapipe.cli.text.lock import lock_lines
from reapipe.cli.text.terminal import counted, print_json, say, table, tell
from reapipe.jsontext import Json
from reapipe.model.reproduction import POOR_BELOW, Reproduction
from reapipe.pipeline.batch import Batch
from reapipe.pipeline.job import Job
from reapipe.pipeline.outputs import folder_of, task_file_of
from reapipe.pipeline.plan import Plan, Step, lock_report
from reapipe.pipeline.stages import BUILD, STAGES, wanted

VERSION = 1

Row = dict[str, Json]

_COMPARED = {
    "Agreement": "agreement",
    "Floor": "at_least",
    "False successes": "false_success",
    "Ceiling": "false_success_limit",
    "Silent": "silent",
    "Sure": "sure",
}
"""The percentages in the table of `doit compare`: each heading with its member of a row."""


class View(NamedTuple):
    """How one task's results are shown: a row of the document for each job, and the text for all rows."""

    row: Callable[[Job, Json], Row]
    """From a job and its task's result."""
    lines: Callable[[list[Row]], Iterator[str]]


def show_results(batch: Batch, selected: Sequence[str]) -> None:
    """Show the results of the tasks that the user asked for, such as `build` or `build:gitea`, and every refusal."""
    asked: dict[str, dict[str, Job]] = defaultdict(dict)
    for step, _, label in (task.partition(":") for task in selected):
        if step in STAGES or step in VIEWS:
            asked[step] |= {label: batch.jobs[label]} if label else batch.jobs
    for step, jobs in asked.items():
        _show(batch, step, list(jobs.values()))
    for label, refusal in sorted(batch.refusals.items()):
        tell(f"reapipe: {label}: {refusal}" if label else f"reapipe: {refusal}")


def _show(batch: Batch, step: str, jobs: list[Job]) -> None:
    view = VIEWS.get(step) or View(lambda job, _: _evidence_row(job, step), _evidence_lines)
    rows = [row for job in jobs if (row := _row(batch, step, job, view))]
    document: dict[str, Json] = {"version": VERSION, "environments": rows}
    if step == "build":
        document["changed"] = [row["name"] for row in rows if row.get("changed")]
        document["left_behind"] = [bundle.folder for bundle in batch.left_behind()]
    if step == "build" and len(rows) == 1 and rows[0]["status"] == "ok":
        _show_report(batch, jobs[0], document)
    elif batch.as_json:
        print_json(document)
    elif rows and not (len(rows) == 1 and rows[0]["status"] == "failed"):
        say("\n".join(view.lines(rows)))
    if not batch.as_json:
        for folder in document.get("left_behind", ()):
            say(f"{folder} is left over: its capture is gone or no longer declared. `doit clean` removes it.")


def _row(batch: Batch, step: str, job: Job, view: View) -> Row | None:
    label = job.recipe.label
    if label in batch.results[step]:
        return {"label": label, "status": "ok", **view.row(job, batch.results[step][label])}
    if (refusal := batch.refusals.get(label)) is None:
        return None
    fault = {"stage": refusal.stage, "code": refusal.code, "cause": refusal.cause, "advice": refusal.advice}
    measured = view.row(job, None) if step == "compare" and "fidelity" in job.entries else {}
    return {"label": label, "status": "failed", "refusal": fault, **measured}


def _show_report(batch: Batch, job: Job, document: dict[str, Json]) -> None:
    """A single environment gets the full report, except that a declared one keeps the JSON shape of many."""
    from reapipe.cli.text.build import report_text
    from reapipe.pipeline.build_report import build_report

    stages = wanted(BUILD, job.recipe)
    report = build_report(job, (Step(stage, "run" if stage in job.ran else "cached") for stage in stages))
    if batch.as_json:
        print_json(report if batch.declared is None else document)
    else:
        say(report_text(report))


def _failure(row: Row) -> str:
    return f"FAILED at {row['refusal']['stage']}"


def _build_row(job: Job, changed: bool | None) -> Row:
    counts = job.entries["authenticate"].facts
    return {**counts, "directory": str(folder_of(job)), "changed": bool(changed), "ran": job.ran, **lock_report(job)}


def _build_lines(rows: list[Row]) -> Iterator[str]:
    def cells(row: Row) -> tuple[object, ...]:
        if row["status"] == "failed":
            return row["label"], _failure(row), *[""] * (len(head) - 2)
        shares = ["{} of {}".format(*row[kind]) if row["from_state"] else "replay" for kind in ("reads", "writes")]
        result = "changed" if row["changed"] else "unchanged"
        tools = row["tools"], row.get("inexact", ""), *shares
        return row["label"], result, *_reproduced(row), *tools, len(row["ran"]), row["directory"]

    head: tuple[str, ...] = ("Environment", "Result", "Own calls reproduced", "Replays", "Tools", "Inexact")
    head += ("Reads from state", "Writes served", "Stages run", "Bundle")
    yield from table([head, *map(cells, rows)])
    counts = Counter("failed" if row["status"] == "failed" else row["changed"] for row in rows)
    total = counted(len(rows), "environment")
    yield f"\n{total}: {counts[True]} changed, {counts[False]} unchanged, {counts['failed']} failed."
    for row in rows:
        yield from lock_lines(row.get("lock"))
    yield "`doit build env=NAME` says what one of them serves, and what to record next."
    if poor := [row["label"] for row in rows if Reproduction(**row.get("reproduction", {})).is_poor]:
        yield f"warning (poor-copy): Under {POOR_BELOW}%: {', '.join(poor)}. `reapipe check NAME` lists the causes."


def _reproduced(row: Row) -> tuple[str, object]:
    """The cells for the calls that an environment reproduces, and for the replays among them."""
    own = Reproduction(**row.get("reproduction", {}))
    if not own.calls:
        return "not judged", ""
    return f"{own.reproduced} of {own.calls} ({own.percent:.1f}%){', poor' * own.is_poor}", own.replays


def _compare_row(job: Job, _: None) -> Row:
    limits = {"at_least": job.recipe.at_least, "false_success_limit": job.recipe.false_success}
    return {
        **job.entries["fidelity"].facts,
        **limits,
        "evidence": str(job.cache.root / job.entries["fidelity"].location),
    }


def _compare_lines(rows: list[Row]) -> Iterator[str]:
    def percent(row: Row, member: str) -> str:
        return "" if row.get(member) is None else f"{row[member]:.1f}%"

    def cells(row: Row) -> tuple[object, ...]:
        shares = (percent(row, member) for member in _COMPARED.values())
        return row["label"], row.get("steps", ""), *shares, _failure(row) if row["status"] == "failed" else "passed"

    yield from table([("Environment", "Steps", *_COMPARED, "Result"), *map(cells, rows)])
    if len(scores := [row["agreement"] for row in rows if "agreement" in row]) > 1:
        yield f"\nMean agreement: {sum(scores) / len(scores):.1f}%."


def _sections(text: Callable[[Row], str]) -> Callable[[list[Row]], Iterator[str]]:
    def lines(rows: list[Row]) -> Iterator[str]:
        yield "\n\n".join(
            f"{row['label']}:\n" + (text(row) if row["status"] == "ok" else f"  {_failure(row)}") for row in rows
        )

    return lines


def _plan_text(row: Row) -> str:
    from reapipe.cli.text.build import plan_lines

    return "\n".join(plan_lines(msgspec.convert(row, Plan)))


def _coverage_text(row: Row) -> str:
    from reapipe.cli.text.coverage import coverage_text

    return coverage_text(row)


def _check_text(row: Row) -> str:
    from reapipe.cli.text.check import check_text
    from reapipe.compare import Check

    return check_text(msgspec.convert(row, Check))


def _evidence_row(job: Job, stage: str) -> Row:
    entry = job.entries[stage]
    return {"evidence_id": entry.id, "evidence": str(job.cache.root / entry.location), "ran": job.ran}


def _evidence_lines(rows: list[Row]) -> Iterator[str]:
    yield from table([(row["label"], row.get("file") or row.get("evidence") or _failure(row)) for row in rows])


VIEWS = {
    "build": View(_build_row, _build_lines),
    "compare": View(_compare_row, _compare_lines),
    "tasks": View(lambda job, _: _evidence_row(job, "tasks") | {"file": str(task_file_of(job))}, _evidence_lines),
    "plan": View(lambda _, plan: plan, _sections(_plan_text)),
    "coverage": View(lambda _, report: report, _sections(_coverage_text)),
    "check": View(lambda _, report: report, _sections(_check_text)),
}
