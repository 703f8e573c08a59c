"""Record an application again: python -m tests.applications.scripts kinto pipelines/kinto"""

import gzip
import importlib
import tempfile
import time
from pathlib import Path

import click

from tests.support.recording import recorder

PROBES = ("reads", "writes", "errors", "tasks")


def record(application, script, har):
    application.restore()
    with (
        recorder(application.url, "--proxy", "--no-coverage", "-o", har) as proxy,
        application.client(proxy.url) as api,
    ):
        time.sleep(1)  # so that no clock set by the script shares a second with one set by the seed
        script(api)


@click.command()
@click.argument("name", type=click.Choice(["jupyter", "kinto", "meilisearch"]))
@click.argument("folder", type=Path)
@click.option("--twins", is_flag=True, help="Record each probe twice, to show which values never repeat.")
def main(name, folder, twins):
    scripts = importlib.import_module(f"tests.applications.scripts.{name}")
    runs = {"capture": scripts.capture}
    for suffix in ("", ".twin") if twins else ("",):
        runs |= {f"probe-{probe}{suffix}": getattr(scripts, probe) for probe in PROBES}
    folder.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as scratch, scripts.APPLICATION(scratch) as application:
        for stem, script in runs.items():
            har = Path(scratch, f"{stem}.har")
            record(application, script, har)
            portable = har.read_bytes().replace(scratch.encode(), b"/srv")  # some errors name the data folder
            (folder / f"{stem}.har.gz").write_bytes(gzip.compress(portable, mtime=0))


if __name__ == "__main__":
    main()
