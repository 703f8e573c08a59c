"""`reapipe eval`: run a model on an environment's tasks."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from reapipe import jsontext
from reapipe.cli import _options
from reapipe.cli.text.terminal import print_json, say, table, tell
from reapipe.jsontext import Json

if TYPE_CHECKING:
    from reapipe.training.evaluation.results import Summary

_POSITIVE = click.IntRange(1)


def _parameters(_context: object, _option: object, pairs: tuple[str, ...]) -> dict[str, Json]:
    parameters = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not (name and equals):
            raise click.BadParameter(f"{pair!r} is not NAME=VALUE.")
        try:
            parameters[name] = jsontext.loads(os.fsencode(value))
        except ValueError:
            parameters[name] = value
    return parameters


@click.command()
@click.argument("source", type=_options.PATH)
@click.option("--model", required=True, help="The model's name at the endpoint.")
@click.option("--base-url", required=True, envvar="OPENAI_BASE_URL", show_envvar=True, help="It usually ends in /v1.")
@click.option("--api-key-env", default="OPENAI_API_KEY", show_default=True, help="The variable that holds the key.")
@click.option("--out", type=_options.PATH, required=True, help="The folder for rewards and transcripts.")
@click.option("--tasks", "file", type=_options.PATH, help="A file of tasks, in place of generated ones.")
@click.option("--count", type=_POSITIVE, default=100, show_default=True, help="How many tasks to generate.")
@click.option("--seed", type=int, default=0, show_default=True, help="The seed of the generated tasks.")
@click.option("--split", type=click.Choice(["train", "test"]), help="Run only the tasks of this split.")
@click.option("-k", "--samples", type=_POSITIVE, default=1, show_default=True, help="Rollouts of each task.")
@click.option("--concurrency", type=_POSITIVE, default=8, show_default=True, help="Rollouts at once.")
@click.option("--ray-address", metavar="ADDRESS", help="Run the rollouts on this Ray cluster.")
@click.option("--system-prompt", help="Replaces the built-in one.")
@click.option(
    "--param",
    "parameters",
    multiple=True,
    callback=_parameters,
    metavar="NAME=VALUE",
    help="A member of every request, such as temperature=0.7. Repeatable.",
)
@click.option("--timeout", type=_POSITIVE, default=600, show_default=True, help="Seconds to wait for one completion.")
@click.option("--retries", type=click.IntRange(0), default=4, show_default=True, help="Retries of a failed request.")
@click.option("--include", multiple=True, metavar="GLOB", help="Offer only tools with such a name. Repeatable.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out tools with such a name. Repeatable.")
@click.option("--strict", is_flag=True, help="Refuse each call whose answer would be doubted.")
@_options.writing
@_options.correcting
@_options.anonymising
@_options.common
def command(
    source: Path,
    out: Path,
    api_key_env: str,
    file: Path | None,
    count: int,
    seed: int,
    split: Literal["train", "test"] | None,
    samples: int,
    concurrency: int,
    ray_address: str | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Run a model on tasks, through an OpenAI-compatible endpoint.

    SOURCE is a HAR, capture Evidence, a bundle or a declared environment. The exit status is 1 if a rollout failed.
    """
    from reapipe.library import load
    from reapipe.tasks.selection import select_tasks
    from reapipe.training.evaluation import ChatAgent, Rollout, rollouts
    from reapipe.training.evaluation.results import Results, summarise

    choices = ("cache", "writes", "include", "exclude", "strict", "anonymise", "allow_rules", *_options.CORRECTIONS)
    loading = {name: options.pop(name) for name in choices}
    given = {name: value for name, value in options.items() if value is not None}
    agent = ChatAgent(api_key=os.environ.get(api_key_env, "").strip(), **given)
    environment = load(source, **loading)
    tasks = select_tasks(environment.served, file, count, seed, split)
    results = Results(out)

    def note(rollout: Rollout) -> None:
        try:
            results.add(rollout)
        finally:
            tell(f".  {rollout.task} #{rollout.sample}: {rollout.error or f'{rollout.reward:.2f}'}")

    done = rollouts(
        environment, tasks, agent, samples=samples, concurrency=concurrency, ray_address=ray_address, on_finish=note
    )
    summary = summarise(environment.name, agent.model, tasks, done)
    try:
        results.finish(done, summary)
    finally:
        if as_json:
            print_json(summary)
        else:
            say("\n".join([*table(list(_rows(summary, samples))), f"\nRewards and transcripts are in {out}."]))
    if summary.failed:
        raise SystemExit(1)


def _rows(summary: "Summary", samples: int) -> Iterator[tuple[str, object]]:
    yield "tasks", len(summary.tasks)
    yield "rollouts", summary.rollouts
    if summary.mean_reward is not None:
        yield "mean reward", f"{summary.mean_reward:.3f}"
        yield f"pass@{samples}", f"{summary.solved_once:.1%}"
        if samples > 1:
            yield f"pass^{samples}", f"{summary.solved_always:.1%}"
    yield "rollouts that failed", summary.failed
    yield "rollouts with an unfaithful answer", summary.unfaithful
    yield "rollouts with a doubted answer", summary.doubted
