"""`reapipe report`."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from reapipe.cli import _options
from reapipe.cli.text.terminal import say, tell
from reapipe.refusal import Refusal, file_refusal
from reapipe.writing import write_whole

if TYPE_CHECKING:
    from reapipe.pipeline.recipe import Recipe
    from reapipe.report.page import Figures

_INDEX = "index.html"
_MARK = b'<meta name="generator" content="reapipe report">'


@click.command()
@click.argument("sources", nargs=-1, type=_options.PATH, metavar="[SOURCE]...")
@click.option("-o", "--out", type=_options.PATH, help="Where to write. [default: report.html, or report/ for many]")
@click.option(
    "--probe",
    "probes",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A recording to measure fidelity against. Repeat it for several. [default: the declared ones]",
)
@click.option("--tasks", type=click.IntRange(0), default=6, show_default=True, help="How many sample tasks to show.")
@click.option("--evidence", type=_options.PATH, help="The capture, where SOURCE is a manifest.")
@_options.writing
@_options.correcting
@_options.anonymising
@click.option("--cache", type=_options.PATH, help="Where finished stages are kept.")
def command(sources: tuple[Path, ...], out: Path | None, evidence: Path | None, **options: Any) -> None:
    """Write an HTML page of what was learned: tables, tools, gaps, fidelity and sample tasks.

    SOURCE is a HAR, its Evidence, a bundle or the name of a declared environment. Several, or none for all that are
    declared, give a folder with a page for each and an index.
    """
    from reapipe.pipeline.declarations import declared_recipes

    if len(sources) == 1:
        out = out or Path("report.html")
        _report(_options.recipe_of(sources, {}, evidence), out, None, **options)
        say(str(out))
        return
    if evidence or options["probes"]:
        raise click.UsageError("--probe and --evidence go with one SOURCE. For many, declare them in a pipeline file.")
    recipes = [_options.recipe_of([source], {}) for source in sources] or declared_recipes()
    if not recipes:
        raise click.UsageError("Give a SOURCE, or declare environments in pipelines/*.toml.")
    if not _report_all(recipes, out or Path("report"), options):
        raise SystemExit(1)


def _report_all(recipes: Sequence["Recipe"], folder: Path, options: dict[str, Any]) -> bool:
    """Whether every page was written. An environment that is refused fails alone."""
    from reapipe.report.page import index_page

    pages, failures, taken = {}, {}, {Path(_INDEX).stem}
    for recipe in recipes:
        label, number = recipe.label, 1
        while label in taken:
            label = f"{recipe.label}-{(number := number + 1)}"
        taken.add(label)
        try:
            pages[f"{label}.html"] = _report(recipe, folder / f"{label}.html", _INDEX, **options)
        except Refusal as refusal:
            failures[label] = refusal
            tell(f"reapipe: {label}: {refusal}")
    _write(folder / _INDEX, index_page(pages, failures))
    say(str(folder / _INDEX))
    return not failures


def _report(
    recipe: "Recipe",
    path: Path,
    index: str | None,
    *,
    probes: Sequence[Path],
    tasks: int,
    writes: Any,
    anonymise: bool,
    cache: Path | None,
    **corrections: Any,
) -> "Figures":
    from msgspec.structs import replace

    from reapipe.compare import compare
    from reapipe.pipeline.recordings import read_probes
    from reapipe.pipeline.sources import resolve, served_by
    from reapipe.report.page import figures_of, page
    from reapipe.tasks import generate_tasks

    recipe = replace(recipe, anonymise=anonymise or recipe.anonymise, **_options.chosen(corrections))
    recipe = replace(recipe, probes=tuple(probes or recipe.probes))
    if recipe.captures[0].is_dir():
        del corrections["aliases"]  # A bundle is built already, so they are for its probes alone.
        served = resolve(recipe.captures[0], writes=writes, anonymise=anonymise, **corrections)
    else:
        served = served_by(_options.job_of(replace(recipe, writes=writes or recipe.writes), cache))
    recordings = read_probes(recipe.probes, recipe)
    fidelity = compare(served, recordings) if recordings else None
    samples = generate_tasks(served, tasks, 0) if tasks and served.environment.model else []
    figures = figures_of(served, fidelity)
    _write(path, page(served, figures, fidelity, samples, index))
    return figures


def _write(path: Path, html: str) -> None:
    """Replace nothing but an earlier report, and never leave half of one."""
    try:
        if path.exists():
            with path.open("rb") as existing:
                if (start := existing.read(1024)) and _MARK not in start:
                    raise Refusal(
                        "report", "invalid_request", f"{path} exists and is no report.", "Pass another --out."
                    )
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole(path, [html.encode()])
    except OSError as error:
        raise file_refusal("report", f"Cannot write {path}", error, "Pass another --out.") from error
