"""`reapipe init`."""

import re
from pathlib import Path

import click

from reapipe.cli import _options
from reapipe.cli.text.terminal import say
from reapipe.refusal import file_refusal

DODO = '''\
"""`doit list` shows reapipe's tasks, and `doit build` builds all that pipelines/*.toml declare."""

from reapipe.pipeline.tasks import load

DOIT_CONFIG, task_reapipe = load()
'''

_PIPELINE = """\
version = 1

# One environment for each HAR in this folder and below, but for probes. Paths start from here.
[[environment]]
capture = ["**/*.har", "**/*.har.gz", "**/*.har.zip", "!**/probes/**", "!**/probe-*"]
name = "{file}"
# writes = "inferred"                   # also serve the writes that no later read confirmed
# probes = "probes/{file}-*.har"        # other recordings, against which `doit compare` measures it
# at_least = 80                         # the least agreement with them, in percent
"""

_FILES = {
    "dodo.py": DODO,
    "pipelines/environments.toml": _PIPELINE,
    "cache/.gitkeep": "",
    "cache/.gitignore": "*\n!.gitignore\n!.gitkeep\n",
}
_IGNORES_BUILD = re.compile(rb"^(/|\*\*/)?build(/|/\*)?\s*$", re.MULTILINE)


@click.command()
@click.argument("folder", type=_options.PATH, default=".")
def command(folder: Path) -> None:
    """Write the files that make `doit build` work in a folder.

    A file that is already there is left as it is, except that .gitignore gains a line for build/.
    """
    try:
        for name, text in _FILES.items():
            _create(folder / name, text)
        _ignore_bundles(folder / ".gitignore")
    except OSError as error:
        raise file_refusal("init", f"Cannot write {error.filename or folder}", error) from error
    if b"reapipe" not in (folder / "dodo.py").read_bytes():
        say(f"\nAdd these lines to your dodo.py:\n{DODO.partition(chr(10))[2]}")
    say(f"\nSave HAR files in {folder / 'pipelines'}, then run `doit build`.")


def _create(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() or (path.suffix == ".toml" and any(path.parent.glob("*.toml"))):
        say(f"Kept  {path if path.exists() else path.parent}")
        return
    try:
        path.write_text(text, encoding="utf-8", newline="\n")
    except OSError:
        path.unlink(missing_ok=True)  # or the next run would keep half a file
        raise
    say(f"Wrote {path}")


def _ignore_bundles(path: Path) -> None:
    """Bundles hold captured data, so they stay out of git."""
    rules = path.read_bytes() if path.exists() else b""
    if _IGNORES_BUILD.search(rules):
        say(f"Kept  {path}")
        return
    newline = b"\r\n" if b"\r\n" in rules else b"\n"
    with path.open("ab") as file:
        file.write(newline * (rules[-1:] not in b"\n") + b"/build/" + newline)
    say(f"Added /build/ to {path}" if rules else f"Wrote {path}")
