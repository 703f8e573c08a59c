"""`reapipe transcripts`."""

from pathlib import Path
from typing import Any, Literal

import click

from reapipe import jsontext
from reapipe.cli import _options
from reapipe.cli.text.terminal import print_bytes
from reapipe.training.prompt import SYSTEM_PROMPT


@click.command()
@click.argument("source", type=_options.PATH)
@click.option("--tasks", "file", type=_options.PATH, help="A file of tasks, in place of generated ones.")
@click.option("--count", type=click.IntRange(1), default=100, show_default=True, help="How many tasks to generate.")
@click.option("--seed", type=int, default=0, show_default=True, help="The seed of the generated tasks.")
@click.option("--split", type=click.Choice(["train", "test"]), help="Print only the tasks of this split.")
@click.option(
    "--format",
    type=click.Choice(["trl", "openai"]),
    default="trl",
    show_default=True,
    help="A call's arguments are an object for trl, and JSON text for openai.",
)
@click.option("--system-prompt", default=SYSTEM_PROMPT, help="Replaces the built-in one.")
@click.option("--include", multiple=True, metavar="GLOB", help="Offer only tools with such a name. Repeatable.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out tools with such a name. Repeatable.")
@_options.writing
@_options.correcting
@_options.anonymising
@click.option(
    "--cache", type=_options.PATH, help="The cache folder. [default: cache/ beside a dodo.py, else the user's]"
)
def command(
    source: Path,
    file: Path | None,
    count: int,
    seed: int,
    split: Literal["train", "test"] | None,
    format: Literal["trl", "openai"],
    system_prompt: str,
    **loading: Any,
) -> None:
    """Print the solutions of tasks as chats, for fine-tuning.

    SOURCE is a HAR, capture Evidence, a bundle or a declared environment. Each chat is a line of JSON.
    """
    from reapipe.library import load
    from reapipe.tasks.selection import select_tasks
    from reapipe.training.transcripts import transcripts

    environment = load(source, **loading)
    tasks = select_tasks(environment.served, file, count, seed, split)
    for transcript in transcripts(environment, tasks, format=format, system_prompt=system_prompt):
        print_bytes(jsontext.dumps(transcript) + b"\n")
