"""`reapipe cache`."""

from pathlib import Path
from typing import Any

import click

from reapipe.cli import _options
from reapipe.cli.text.terminal import counted, table
from reapipe.pipeline import maintenance
from reapipe.pipeline.cache import Cache
from reapipe.refusal import Refusal


@click.command()
@click.argument("action", type=click.Choice(["show", "verify", "prune"]), default="show")
@click.option("--all", "everything", is_flag=True, help="With prune: remove all of it.")
@click.option("--dry-run", is_flag=True, help="With prune: only count.")
@_options.common
def command(action: str, everything: bool, dry_run: bool, cache: Path | None, as_json: bool) -> None:
    """Show, verify or prune the cache.

    `verify` checks every file against its checksum, and fails if any is damaged. `prune` removes what is damaged,
    and what the environments in pipelines/*.toml no longer need.
    """
    if action != "prune" and (everything or dry_run):
        raise click.UsageError("--all and --dry-run go with prune.")
    opened = Cache(cache, read_only=True)
    document: dict[str, Any] = {"version": 1, "cache": str(opened.root.absolute())}
    if action == "verify":
        document["damaged"] = maintenance.damaged(opened)
    if action == "prune":
        unneeded = _unneeded(opened, everything=everything)
        document["would_remove" if dry_run else "removed"] = maintenance.usage(opened, unneeded)
        if not dry_run:
            maintenance.remove(opened, unneeded)
    document["holds"] = {
        kind: maintenance.usage(opened, maintenance.locations(opened, [kind])) for kind in maintenance.KINDS
    }
    _options.show(document, _text, as_json=as_json)
    if document.get("damaged"):
        cause = f"The cache has {counted(len(document['damaged']), 'damaged file')}."
        raise Refusal("cache", "invalid_request", cause, "No build will use them; `reapipe cache prune` removes them.")


def _unneeded(cache: Cache, *, everything: bool) -> list[str]:
    from reapipe.pipeline.declarations import declared_recipes

    if everything:
        return [*maintenance.locations(cache), *maintenance.abandoned(cache)]
    if not (recipes := declared_recipes()):
        cause = "No pipeline file here declares an environment, so nothing would be kept."
        raise Refusal("cache", "invalid_request", cause, "Run it beside pipelines/, or pass --all to empty the cache.")
    return sorted({*maintenance.unneeded(cache, recipes), *maintenance.damaged(cache), *maintenance.abandoned(cache)})


def _text(document: dict[str, Any]) -> str:
    def cells(usage: maintenance.Usage) -> tuple[str, str]:
        return counted(usage.files, "file"), f"{usage.bytes / 1e6:.1f} MB"

    lines = [document["cache"], *table([("", kind, *cells(usage)) for kind, usage in document["holds"].items()])]
    if "damaged" in document:
        lines += [f"damaged: {location}" for location in document["damaged"]] or ["Every file is sound."]
    for member, verb in (("removed", "Removed"), ("would_remove", "Would remove")):
        if member in document:
            lines.append("{} {}, {}.".format(verb, *cells(document[member])))
    return "\n".join(lines)
