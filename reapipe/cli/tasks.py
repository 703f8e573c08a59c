"""`reapipe tasks`."""

from collections import Counter
from pathlib import Path
from typing import Any

import click
from msgspec.structs import replace

from reapipe.cli import _options
from reapipe.cli.text.terminal import counted, table, tell


@click.command()
@click.argument("source", type=_options.PATH)
@click.option("--count", type=click.IntRange(1), default=100, show_default=True, help="How many to generate.")
@click.option("--seed", type=int, default=0, show_default=True, help="One seed always gives the same tasks.")
@click.option("--start", type=int, metavar="SEED", help="Set them in this variation of the recorded state.")
@click.option("--from", "file", type=_options.PATH, help="Check and print the tasks of a TOML or JSON file instead.")
@click.option("--keep", type=_options.PATH, help="Begin with the tasks of this older JSON file that are still true.")
@click.option("--evidence", type=_options.PATH, help="The capture, where SOURCE is a manifest.")
@_options.writing
@_options.correcting
@_options.routing
@_options.inspecting
@_options.common
def command(
    source: Path,
    count: int,
    seed: int,
    start: int | None,
    file: Path | None,
    keep: Path | None,
    evidence: Path | None,
    cache: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Generate tasks for an agent, each with a solution and a reward.

    SOURCE is a HAR, its Evidence, a bundle or the name of a declared environment.
    """
    from reapipe.pipeline.sources import warn_of_missing_lock
    from reapipe.pipeline.stages import generated_tasks
    from reapipe.tasks import read_tasks, tasks_document
    from reapipe.tasks.keeping import keep_tasks

    if file and keep:
        raise click.UsageError("--from and --keep exclude each other.")
    if not (file or keep or source.is_dir()):
        recipe = replace(
            _options.recipe_of([source], options, evidence), task_count=count, task_seed=seed, task_start=start
        )
        warn_of_missing_lock(job := _options.job_of(recipe, cache))
        document = job.evidence("tasks").result
    elif keep:
        served = _options.served_of([source], options, evidence, cache)
        tasks, dropped = keep_tasks(keep, served, count, seed, start)
        for name, why in dropped.items():
            tell(f"reapipe: dropped {name}: {why.rstrip('.')}.")
        document = tasks_document(served, tasks)
    else:
        served = _options.served_of([source], options, evidence, cache)
        document = (
            tasks_document(served, read_tasks(file, served)) if file else generated_tasks(served, count, seed, start)
        )
    if not file and len(document["tasks"]) < count:
        tell(f"reapipe: this state gives only {counted(len(document['tasks']), 'task')}. Another --start gives more.")
    _options.show(document, _describe, as_json=as_json)


def _describe(document: dict[str, Any]) -> str:
    tasks = document["tasks"]
    lines = table([(task["kind"], task["difficulty"], task["split"], task["instruction"]) for task in tasks])
    splits = Counter(task["split"] for task in tasks)
    return "\n".join(
        [*lines, "", f"{counted(len(tasks), 'task')}: {splits['train']} to train on, {splits['test']} to test."]
    )
