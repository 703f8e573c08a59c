"""The options that several commands share, and the job that they describe."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from reapipe.cli.text.terminal import print_bytes, print_json, say, tell
from reapipe.limits import MAX_STATE_BYTES

if TYPE_CHECKING:
    from reapipe.episodes.loading import Served
    from reapipe.pipeline.job import Job
    from reapipe.pipeline.recipe import Recipe

F = TypeVar("F", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)
CORRECTIONS = ("aliases", "openapi", "lock", "schema", "rules", "start_data", "grow")


def together(*decorators: Callable[[Any], Any]) -> Callable[[F], F]:
    def decorate(function: F) -> F:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return decorate


def sourcing(function: F) -> F:
    """SOURCE... and --evidence, which `served_of` and `recipe_of` take."""
    return together(
        click.argument("sources", nargs=-1, required=True, type=PATH, metavar="SOURCE..."),
        click.option("--evidence", type=PATH, help="The capture, where SOURCE is a manifest."),
    )(function)


def common(function: F) -> F:
    """--cache and --json."""
    return together(
        click.option(
            "--cache", type=PATH, help="The cache folder. [default: cache/ beside a dodo.py, else the user's]"
        ),
        click.option("--json", "as_json", is_flag=True, help="Print a JSON document."),
    )(function)


def anonymising(function: F) -> F:
    told = "Give people's names, e-mail addresses and phone numbers stand-ins."
    return click.option("--anonymise", "--anonymize", "anonymise", is_flag=True, help=told)(function)


def aliasing(function: F) -> F:
    return click.option(
        "--alias",
        "aliases",
        multiple=True,
        metavar="ALIAS=ORIGIN",
        callback=_read_aliases,
        help="Take calls and links to one origin for another's; repeat it for more.",
    )(function)


def _read_aliases(_context: click.Context, _option: click.Parameter, words: Sequence[str]) -> dict[str, str] | None:
    if not words:
        return None
    from reapipe.pipeline.recipe import aliases_in

    return aliases_in(words)


def inspecting(function: F) -> F:
    return together(
        click.option("--keep-secrets", is_flag=True, help="Do not replace secrets with stand-ins."),
        click.option("--secret", multiple=True, metavar="NAME", help="A member or parameter that is a secret."),
        click.option("--not-secret", multiple=True, metavar="NAME", help="A member or parameter that is no secret."),
        anonymising,
        click.option(
            "--capture-timeout-ms", type=click.IntRange(1), help="Refuse a capture that takes longer to read."
        ),
    )(function)


def routing(function: F) -> F:
    return together(
        click.option("--origin", metavar="URL", help="The API's origin. [default: the one with the most JSON calls]"),
        click.option(
            "--other-origin",
            "other_origins",
            multiple=True,
            metavar="URL",
            help="Another of its origins; repeat it for more. [default: the JSON APIs of its site]",
        ),
        click.option(
            "--template-rule",
            "template_rules",
            multiple=True,
            metavar="RULE",
            help="A rule that finds parameters in paths; repeat it for more. [default: all]",
        ),
        click.option("--format-rules-only", is_flag=True, help="Only numbers, UUIDs, hashes and dates are parameters."),
    )(function)


def correcting(function: F) -> F:
    """The user's own files. Each overrides what a pipeline file names."""
    return together(
        aliasing,
        click.option("--openapi", type=PATH, help="The application's OpenAPI or Swagger document."),
        click.option("--lock", type=PATH, help="A file that keeps names as they are. A build writes it."),
        click.option("--schema", type=PATH, help="Corrections to the tables, in the form of `reapipe schema`."),
        click.option("--rules", type=PATH, help="A Python file of rules, which is run."),
        click.option("--start-data", type=PATH, help="A state document, or a folder with a file for each table."),
        click.option("--grow", type=click.IntRange(1), metavar="ROWS", help="Grow the start state to so many rows."),
        click.option("--allow-rules", is_flag=True, help="Run the Python rules that a bundle carries."),
    )(function)


def writing(function: F) -> F:
    return click.option(
        "--writes",
        type=click.Choice(["confirmed", "inferred"]),
        help="`inferred` also serves the writes that no later read confirmed. [default: confirmed]",
    )(function)


def state_limit(function: F) -> F:
    return click.option(
        "--max-state-bytes",
        type=click.IntRange(1024),
        help=f"The largest state to serve, load or write, as JSON. [default: a bundle's own, else {MAX_STATE_BYTES}]",
    )(function)


def bundling(function: F) -> F:
    return together(
        click.option("--name", help="The environment's name. [default: from the origin, else the file]"),
        click.option("--package", type=PATH, help="A wheel of reapipe for the image. [default: the running one]"),
        click.option(
            "--agent-tasks",
            type=lambda text: int(text) if text.isdecimal() else Path(text),
            metavar="COUNT|FILE",
            help="Add tasks that the agentenv framework gives to an agent: so many generated ones, or those of a file.",
        ),
        click.option("--ui", is_flag=True, help="Add the recorded web interface, for `reapipe serve --ui`."),
        state_limit,
        click.option("--dry-run", is_flag=True, help="Run every stage and report, but write nothing."),
    )(function)


def chosen(options: dict[str, Any]) -> dict[str, Any]:
    """The members of a Recipe that the command line sets."""
    from reapipe.pipeline.recipe import check_name

    given = {option: value for option, value in options.items() if value not in (None, False, ())}
    given.pop("allow_rules", None)  # Naming a rules file allows it.
    if "name" in given:
        check_name(given["name"])
    if given.pop("format_rules_only", False):
        if "template_rules" in given:
            raise click.UsageError("--format-rules-only and --template-rule exclude each other.")
        given["template_rules"] = ()
    return given


def recipe_of(sources: Sequence[Path], options: dict[str, Any], evidence: Path | None = None) -> "Recipe":
    """The recipe for one source, which may be a declared environment's name, or for several captures."""
    from msgspec.structs import replace

    from reapipe.pipeline.recipe import Recipe, name_from_file
    from reapipe.pipeline.sources import recipe_for

    if evidence and len(sources) > 1:
        raise click.UsageError("--evidence goes with one manifest.")
    recipe = recipe_for(sources[0], evidence=evidence) if len(sources) == 1 else Recipe(captures=tuple(sources))
    label = recipe.label or options.get("name") or name_from_file(recipe.captures[0]) or "environment"
    return replace(recipe, label=label, **chosen(options))


def job_of(recipe: "Recipe", cache: Path | None, *, dry_run: bool = False) -> "Job":
    """A job that shows its progress."""
    from reapipe.pipeline.cache import Cache
    from reapipe.pipeline.job import Job
    from reapipe.pipeline.processes import collect_garbage_rarely

    collect_garbage_rarely()
    return Job(recipe, Cache(cache, read_only=dry_run), lambda stage: tell(f".  {stage}:{recipe.label}"))


def served_of(sources: Sequence[Path], options: dict[str, Any], evidence: Path | None, cache: Path | None) -> "Served":
    """The environment of a bundle, or of whatever `recipe_of` takes."""
    from reapipe.pipeline.sources import resolve, served_by

    if len(sources) == 1 and sources[0].is_dir():
        own: dict[str, Any] = {name: options.get(name) for name in (*CORRECTIONS, "writes", "anonymise", "allow_rules")}
        return resolve(sources[0], evidence=evidence, **own)
    return served_by(job_of(recipe_of(sources, options, evidence), cache))


def show(document: Any, text: Callable[[Any], str], *, as_json: bool) -> None:
    if as_json:
        print_json(document)
    else:
        say(text(document))


def show_evidence(job: "Job", stage: str, text: Callable[["Job"], str], *, as_json: bool) -> None:
    """Print a stage's Evidence byte for byte, or a few lines about it."""
    evidence = job.evidence(stage)
    if as_json:
        print_bytes(evidence.bytes)
    else:
        say(f"{text(job)}\n\nEvidence: {job.cache.root / job.entries[stage].location}")
