"""`reapipe record`: make a HAR of an application."""

import asyncio
import signal
from collections.abc import Callable, Coroutine
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

import click

from reapipe.cli.text.terminal import print_json, say, tell
from reapipe.refusal import Refusal

if TYPE_CHECKING:
    from reapipe.record.recording import Recording
    from reapipe.record.scenario import Scenario

Recorder = Callable[["Recording"], Coroutine[None, None, None]]


@click.command()
@click.argument("target", metavar="URL|SCENARIO")
@click.option("-o", "--output", type=Path, default="recording.har", show_default=True, help="The HAR to write.")
@click.option("--force", is_flag=True, help="Replace the output if it exists.")
@click.option("--proxy", is_flag=True, help="Put a recording reverse proxy in front of URL, and open no browser.")
@click.option("--port", type=click.IntRange(0, 65535), help="The proxy's port on loopback. Default: a free one.")
@click.option("--browser", metavar="PROGRAM", help="The Chromium to drive. Default: $REAPIPE_CHROMIUM, then PATH.")
@click.option("--secret-env", multiple=True, metavar="VARIABLE", help="Keep this variable's value out of the file.")
@click.option("--not-secret", multiple=True, metavar="NAME", help="A header, parameter or member to keep as it is.")
@click.option("--max-body-bytes", type=click.IntRange(1), help="Leave out bodies larger than this. Default: 8 MiB.")
@click.option("--ui", is_flag=True, help="Keep the web interface too: its files, and the session in the browser.")
@click.option("--fetch-chunks", is_flag=True, help="As --ui, and fetch the scripts and styles that no page loaded.")
@click.option("--coverage/--no-coverage", default=True, help="End with what is covered and what to record next.")
@click.option("--cache", type=Path, metavar="DIR", help="The cache that coverage uses, and a later build reuses.")
@click.option("--json", "as_json", is_flag=True, help="Print the report as JSON.")
def command(
    target: str,
    output: Path,
    force: bool,
    proxy: bool,
    port: int | None,
    browser: str | None,
    secret_env: tuple[str, ...],
    not_secret: tuple[str, ...],
    max_body_bytes: int | None,
    ui: bool,
    fetch_chunks: bool,
    coverage: bool,
    cache: Path | None,
    as_json: bool,
) -> None:
    """Record an application's traffic as a HAR.

    With a URL, open a browser to click through, or with --proxy wait for any client. Ctrl-C ends the recording.
    With a scenario file, carry out its steps in a browser. Each call is saved as it is answered.
    """
    from reapipe.cli.text.recording import recording_text
    from reapipe.pipeline.cache import Cache
    from reapipe.pipeline.recording_report import recording_report
    from reapipe.record.recording import open_recording
    from reapipe.record.redaction import Redactor, secret_in

    if port is not None and not proxy:
        raise click.UsageError("--port is the proxy's port, and needs --proxy.")
    secrets, scripted = list(map(secret_in, secret_env)), not proxy and "://" not in target
    if scripted:
        from reapipe.record.scenario import read_scenario

        scenario = read_scenario(Path(target))
        if output.exists() and output.samefile(target):
            raise Refusal("record", "invalid_request", f"{output} is the scenario itself.", "Name another output.")
        secrets += scenario.secret_values().values()
        max_body_bytes = max_body_bytes or scenario.capture.limits.max_network_body_bytes
        recorder = _from_scenario(scenario, browser)
    else:
        recorder = _through_proxy(target, port or 0) if proxy else _by_hand(target, browser)
    if fetch_chunks:
        recorder = partial(_with_chunks, recorder)
    redactor = Redactor(secrets, not_secret)
    with open_recording(
        output, redactor, max_body_bytes=max_body_bytes, force=force, ui=ui or fetch_chunks
    ) as recording:
        finished = asyncio.run(_until_stopped(recorder(recording)))
    if scripted and not finished:
        raise Refusal("record", "cancelled", "The scenario was interrupted.", recording.whereabouts)
    report = recording_report(recording, Cache(cache) if coverage else None)
    if as_json:
        print_json(report)
    else:
        say(recording_text(report))


def _from_scenario(scenario: "Scenario", browser: str | None) -> Recorder:
    from reapipe.record.browser import find_chromium
    from reapipe.record.playback import play

    executable = find_chromium(browser or scenario.browser.executable_path)
    return partial(play, scenario, executable=executable, announce=tell)


def _by_hand(url: str, browser: str | None) -> Recorder:
    from reapipe.record.browser import find_chromium, record_by_hand

    opened = partial(tell, "Recording. Use the application, then close its window or press Ctrl-C.")
    return partial(record_by_hand, url, executable=find_chromium(browser), opened=opened)


def _through_proxy(url: str, port: int) -> Recorder:
    from reapipe.record.proxy import run_proxy

    def listening(address: str) -> None:
        tell(f"Recording. Send requests to {address} and press Ctrl-C when done.")

    return partial(run_proxy, url, port=port, listening=listening)


async def _with_chunks(recorder: Recorder, recording: "Recording") -> None:
    from reapipe.record.chunks import fetching_chunks

    async with fetching_chunks(recording):
        await recorder(recording)


async def _until_stopped(work: Coroutine[None, None, None]) -> bool:
    """Do the work, and say whether it ended by itself and not by a signal."""
    task, loop = asyncio.create_task(work), asyncio.get_running_loop()
    for name in ("SIGINT", "SIGTERM", "SIGHUP"):
        with suppress(AttributeError, NotImplementedError):  # Windows, where asyncio cancels on Ctrl-C by itself
            loop.add_signal_handler(getattr(signal, name), task.cancel)
    with suppress(asyncio.CancelledError):
        await task
    return not task.cancelled()
