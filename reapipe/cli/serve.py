"""`reapipe serve`."""

import json
import os
import signal
import sys
from pathlib import Path
from typing import Any, NoReturn

import click

from reapipe.catalog import MAX_RESULT_BYTES
from reapipe.cli import _options
from reapipe.cli.text.terminal import tell
from reapipe.episodes.loading import Served, load_bundle
from reapipe.refusal import Refusal
from reapipe.serve.options import Options

_PATH = click.Path(path_type=Path)
_USUAL = Options()


class _Cancelled(KeyboardInterrupt):
    """A signal that came before anything was served."""


@click.command()
@click.argument("sources", metavar="SOURCE...", type=_PATH, nargs=-1, required=True)
@click.option("--evidence", type=_PATH, help="The capture Evidence, when SOURCE is a manifest.")
@click.option("--state", type=_PATH, help="State Evidence to serve, in place of learning it.")
@click.option("--cache", type=_PATH, help="Where finished stages are kept.")
@click.option("--name", help="The name to serve under. [default: $ENVIRONMENT_NAME, else its own]")
@click.option("--host", help="The address to listen on. [default: $MCP_HOST, else 127.0.0.1]")
@click.option("--port", type=int, help="The port to listen on. [default: $MCP_PORT, else a free one]")
@click.option("--stdio", is_flag=True, help="Speak MCP on stdin and stdout, for a desktop client.")
@click.option("--http", is_flag=True, help="Serve the application's own routes too.")
@click.option("--rewrite-links", is_flag=True, help="With --http, point the links in bodies at the copy.")
@click.option("--ui", is_flag=True, help="Serve the recorded web interface too, for a browser.")
@click.option("--ui-origin", metavar="PATTERN", help="Where browsers reach it. [default: http://*.localhost:PORT]")
@click.option("--strict", is_flag=True, help="Refuse each call whose answer would be doubted.")
@click.option("--replay-only", is_flag=True, help="Keep no state: every tool replays its nearest recording.")
@click.option(
    "--writes", type=click.Choice(["confirmed", "inferred"]), help="Also serve writes that no later read confirmed."
)
@click.option("--include", multiple=True, metavar="GLOB", help="Serve only tools with such a name. Repeatable.")
@click.option("--exclude", multiple=True, metavar="GLOB", help="Leave out tools with such a name. Repeatable.")
@click.option(
    "--answers",
    type=click.Choice(["full", "plain"]),
    default="full",
    help="plain shows only what the application sent, and moves provenance to _meta.",
)
@click.option(
    "--all-arguments",
    is_flag=True,
    help="Also list unrecorded arguments, for a gateway that drops unlisted ones. So does REAPIPE_ALL_ARGUMENTS=1.",
)
@click.option(
    "--max-result-bytes",
    type=click.IntRange(min=1024),
    default=MAX_RESULT_BYTES,
    show_default=True,
    help="A larger body is returned as an outline.",
)
@_options.state_limit
@_options.correcting
@_options.anonymising
@click.option("--allow-host", "allow_hosts", multiple=True, metavar="GLOB", help="Another Host to answer to.")
@click.option("--allow-origin", "allow_origins", multiple=True, metavar="GLOB", help="Another Origin to answer.")
@click.option(
    "--admin-token",
    metavar="TOKEN",
    help="Ask for this on the data plane, and to manage or score episodes. [default: $REAPIPE_ADMIN_TOKEN]",
)
@click.option(
    "--max-episodes",
    type=click.IntRange(min=0),
    default=_USUAL.max_episodes,
    show_default=True,
    help="How many episodes may be live at once.",
)
@click.option(
    "--max-episode-bytes",
    type=click.IntRange(min=1024),
    default=_USUAL.max_episode_bytes,
    show_default=True,
    help="An episode ends when its writes and its log come to more JSON than this.",
)
@click.option(
    "--idle-seconds",
    type=click.FloatRange(min=0, max=10**9, min_open=True),
    default=_USUAL.idle_seconds,
    show_default=True,
    help="An episode expires after this long with no call.",
)
@click.option("--json", is_flag=True, help="Log JSON lines, even to a terminal.")
def command(sources: tuple[Path, ...], **flags: Any) -> None:
    """Serve environments over MCP, each with a shared state and any number of episodes.

    SOURCE is a HAR, a bundle, capture Evidence, or a manifest with --evidence. The first is served at the root.
    """
    from reapipe.serve.process import on_signals, run

    serving = {name: flags.pop(name) for name in Options.__struct_fields__ if name in flags}
    options = Options(**serving).completed(os.environ)
    if sources[1:] and (flags["evidence"] or flags["state"]):
        raise Refusal("serve", "configuration_invalid", "--evidence and --state are for one SOURCE.")
    if options.ui_origin and not flags["ui"]:
        raise Refusal("serve", "configuration_invalid", "--ui-origin is for the web interface.", "Add --ui.")
    try:
        with on_signals(_cancel):
            sys.exit(run([_load(source, **flags) for source in sources], options))
    except _Cancelled as cancelled:
        (number,) = cancelled.args
        tell(f"reapipe: serve: cancelled: {number.name} came before anything was served.")
        if not options.stdio:
            print(json.dumps({"status": "cancelled", "signal": number.name}))
        sys.exit(128 + number)


def _load(source: Path, evidence: Path | None, state: Path | None, cache: Path | None, **choices: Any) -> Served:
    corrections = _options.chosen({name: choices.pop(name) for name in _options.CORRECTIONS})
    if source.is_dir() and not (evidence or state or corrections):
        return load_bundle(source, **choices)
    from reapipe.pipeline.sources import resolve  # a bundle is served without the pipeline

    return resolve(source, evidence=evidence, state=state, cache=cache, **choices, **corrections)


def _cancel(number: signal.Signals) -> NoReturn:
    raise _Cancelled(number)
