"""`reapipe tasks`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from msgspec.structs import replace

from reapipe.cli import _options
from reapipe.cli.text.terminal import counted, table, tell

if TYPE_CHECKING:
    from reapipe.episodes.loading import Served
    from reapipe.episodes.task import Task
    from reapipe.pipeline.recipe import Recipe

_ENOUGH_FOR_EVERY_TOOL = 100


@click.command()
@click.argument("source", type=_options.PATH)
@click.option("--count", "task_count", type=click.IntRange(1), help="How many to generate.  [default: 100]")
@click.option("--seed", "task_seed", type=int, help="One seed always gives the same tasks.  [default: 0]")
@click.option(
    "--start", "task_start", type=int, metavar="SEED", help="Set them in this variation of the recorded state."
)
@click.option("--depth", "task_depth", type=click.IntRange(1, 6), help="Make them all so deep, in place of a mix.")
@click.option(
    "--split-by",
    "task_split_by",
    type=click.Choice(["row", "composition"]),
    help="What the test split holds out.  [default: row]",
)
@click.option(
    "--distractors",
    "task_distractors",
    type=click.IntRange(0),
    help="Offer only the tools near a task, and so many others.",
)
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
    from reapipe.pipeline.recipe import TASK_OPTIONS, Recipe
    from reapipe.pipeline.sources import warn_of_missing_lock
    from reapipe.pipeline.stages import generated_tasks
    from reapipe.tasks import read_tasks, tasks_document
    from reapipe.tasks.selection import presented

    if file and keep:
        raise click.UsageError("--from and --keep exclude each other.")
    asked = {name: value for name in TASK_OPTIONS if (value := options.pop(name)) is not None}
    recipe = replace(
        Recipe(captures=()) if source.is_dir() else _options.recipe_of([source], options, evidence), **asked
    )
    if file and (ignored := [name for name in asked if name not in ("task_split_by", "task_distractors")]):
        tell(f"reapipe: --from generates nothing, so --{ignored[0].removeprefix('task_')} has no effect.")
    if not (file or keep or source.is_dir()):
        warn_of_missing_lock(job := _options.job_of(recipe, cache))
        document = job.evidence("tasks").result
    elif given := file or keep:
        served = _options.served_of([source], options, evidence, cache)
        tasks = read_tasks(given, served) if file else _kept(given, served, recipe)
        document = tasks_document(served, presented(served, tasks, recipe.task_split_by, recipe.task_distractors))
    else:
        document = generated_tasks(_options.served_of([source], options, evidence, cache), recipe)
    if not file and len(document["tasks"]) < recipe.task_count:
        tell(f"reapipe: this state gives only {counted(len(document['tasks']), 'task')}. Another --start gives more.")
    if not file and recipe.task_count >= _ENOUGH_FOR_EVERY_TOOL and (unused := document["unused_writes"]):
        advice = "A task needs a call that is sure and that can be put into words: see `reapipe coverage`."
        tell(f"reapipe: no task uses {counted(len(unused), 'write')}: {', '.join(unused)}. {advice}")
    _options.show(document, _describe, as_json=as_json)


def _kept(file: Path, served: "Served", recipe: "Recipe") -> "list[Task]":
    from reapipe.tasks.keeping import keep_tasks

    tasks, dropped = keep_tasks(file, served, recipe.task_count, recipe.task_seed, recipe.task_start, recipe.task_depth)
    for name, why in dropped.items():
        tell(f"reapipe: dropped {name}: {why.rstrip('.')}.")
    return tasks


def _describe(document: dict[str, Any]) -> str:
    tasks = document["tasks"]
    lines = table(
        [(task["kind"], task["difficulty"], task["split"], task["instruction"].replace("\n", " ")) for task in tasks]
    )
    splits = Counter(task["split"] for task in tasks)
    return "\n".join(
        [*lines, "", f"{counted(len(tasks), 'task')}: {splits['train']} to train on, {splits['test']} to test."]
    )
