"""Record an application that has a module here. Many call home, so leave it only loopback:

\b
    unshare -n sh -c 'ip link set lo up && python -m tests.applications.scripts NAME FOLDER'

With no PARTS, make a new seed and record everything. With some (capture, reads, writes, errors, tasks), record those
again from the seed of the last run, which stays in the temporary directory.
"""

import gzip
import importlib
import json
import pkgutil
import shutil
import tempfile
import time
from pathlib import Path

import click

from tests.applications.publishing import publishable
from tests.support.recording import need_chromium, recorder

NAMES = [module.name for module in pkgutil.iter_modules([str(Path(__file__).parent)]) if module.name != "__main__"]
PARTS = ("capture", "reads", "writes", "errors", "tasks")


def record(application, script, har):
    application.restore()
    with (
        recorder(application.url, "--proxy", "--no-coverage", "-o", har) as proxy,
        application.client(proxy.url) as api,
    ):
        time.sleep(1)  # so that no clock set by the script shares a second with one set by the seed
        script(api)


def record_clicks(application, browse, har):
    executable = need_chromium()
    from playwright.sync_api import sync_playwright

    application.restore()
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=executable) as browser,
        browser.new_context(
            record_har_path=har, record_har_content="embed", viewport={"width": 1600, "height": 1000}, locale="en-US"
        ) as context,
    ):
        page = context.new_page()
        try:
            browse(page, application.url)
        except Exception as error:
            page.screenshot(path=har.with_suffix(".png"))
            error.add_note(f"The page is shown in {har.with_suffix('.png')}")
            raise


def runs(scripts, parts, twins):
    """Each recording to make: its file's stem, how it is made, and its script."""
    for part in parts:
        if part != "capture":
            for suffix in ("", ".twin") if twins else ("",):
                yield f"probe-{part}{suffix}", record, getattr(scripts, part)
        elif hasattr(scripts, "browse"):
            yield part, record_clicks, scripts.browse
        else:
            yield part, record, getattr(scripts, "capture", None) or scripts.casual


@click.command(help=__doc__)
@click.argument("name", type=click.Choice(NAMES))
@click.argument("folder", type=Path)
@click.argument("parts", type=click.Choice(PARTS), nargs=-1, metavar="[PARTS]...")
@click.option("--twins/--no-twins", default=True, help="Record each probe twice, to show which values never repeat.")
def main(name, folder, parts, twins):
    scripts = importlib.import_module(f"tests.applications.scripts.{name}")
    scratch = Path(tempfile.gettempdir(), f"reapipe-recording-{name}")
    if not parts:
        shutil.rmtree(scratch, ignore_errors=True)
    folder.mkdir(parents=True, exist_ok=True)
    with scripts.APPLICATION(scratch, scripts.APPLICATION.usual_port) as application:
        for stem, make, script in runs(scripts, parts or PARTS, twins):
            raw = scratch / f"{stem}.har"
            raw.unlink(missing_ok=True)
            make(application, script, raw)
            text = publishable(raw.read_text("utf-8"), application)
            (folder / f"{stem}.har.gz").write_bytes(gzip.compress(text.encode(), mtime=0))
            click.echo(f"{stem}: {len(json.loads(text)['log']['entries'])} calls")


if __name__ == "__main__":
    main()
