"""`reapipe eval`: run a model on an environment's tasks."""

import os
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal

import click

from reapipe import jsontext
from reapipe.cli import _options
from reapipe.cli.text.terminal import counted, print_json, say, table, tell
from reapipe.jsontext import Json

if TYPE_CHECKING:
    from reapipe.training.evaluation.pass_rates import Estimate
    from reapipe.training.evaluation.summary import Summary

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
@click.option(
    "--resume", is_flag=True, help="Finish the run in --out: do only the rollouts that are missing or failed."
)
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
@click.option("--retries", type=click.IntRange(0), default=15, show_default=True, help="Retries of a failed request.")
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
    resume: bool,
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
    from reapipe.training.evaluation.endpoint import check_connection
    from reapipe.training.evaluation.results import Results
    from reapipe.training.evaluation.run import Run
    from reapipe.training.evaluation.summary import summarise

    choices = ("cache", "writes", "include", "exclude", "strict", "anonymise", "allow_rules", *_options.CORRECTIONS)
    loading = {name: options.pop(name) for name in choices}
    given = {name: value for name, value in options.items() if value is not None}
    agent = ChatAgent(api_key=os.environ.get(api_key_env, "").strip(), **given)
    environment = load(source, **loading)
    tasks = select_tasks(environment.served, file, count, seed, split)
    results = Results(out, Run.of(environment, tasks, agent, samples), resume=resume)
    kept = sum(not rollout.error for rollout in results.earlier)
    if results.earlier:
        tell(f"Keeping {kept} of {counted(len(tasks) * samples, 'rollout')}.")
    if kept < len(tasks) * samples and not ray_address:  # Only the cluster may be able to reach the endpoint.
        check_connection(agent.base_url)

    def note(rollout: Rollout) -> None:
        try:
            results.add(rollout)
        finally:
            tell(f".  {rollout.task} #{rollout.sample}: {rollout.error or f'{rollout.reward:.2f}'}")

    done = rollouts(
        environment,
        tasks,
        agent,
        samples=samples,
        concurrency=concurrency,
        ray_address=ray_address,
        on_finish=note,
        earlier=results.earlier,
    )
    summary = summarise(environment.name, agent.model, tasks, samples, done)
    try:
        results.finish(done, summary)
    finally:
        if as_json:
            print_json(summary)
        else:
            say("\n".join([*table(list(_totals(summary))), "", *table(list(_pass_rates(summary, samples)))]))
            say(f"\nRewards and transcripts are in {out}.")
    if summary.failed:
        tell(f"{counted(summary.failed, 'rollout')} failed. Add --resume to try again.")
        raise SystemExit(1)


def _totals(summary: "Summary") -> Iterator[tuple[str, object]]:
    yield "tasks", len(summary.tasks)
    yield "rollouts", summary.rollouts
    if summary.mean_reward is not None:
        yield "mean reward", f"{summary.mean_reward:.3f}"
    yield "rollouts that failed", summary.failed
    yield "rollouts that ran out of tokens", summary.out_of_tokens
    yield "rollouts with an unfaithful answer", summary.unfaithful
    yield "rollouts with a doubted answer", summary.doubted
    yield "rollouts with a doubted write", summary.doubted_writes


def _pass_rates(summary: "Summary", samples: int) -> Iterator[tuple[object, ...]]:
    """Beyond k = 8, only the powers of two and the last."""
    groups = [("all", summary.overall), *summary.by_kind.items(), *summary.by_difficulty.items()]
    yield "", "k", "tasks", "pass@k (95% interval)", "pass^k (95% interval)"
    for name, group in groups:
        for once, always in zip(group.pass_at_k, group.pass_hat_k, strict=True):
            if once.k <= 8 or once.k.bit_count() == 1 or once.k == samples:
                yield name if once.k == 1 else "", once.k, once.tasks, _shown(once), _shown(always)


def _shown(estimate: "Estimate") -> str:
    value = "-" if estimate.value is None else f"{estimate.value:.1%}"
    return f"{value:>6} ({estimate.low:.0%} to {estimate.high:.0%})"
