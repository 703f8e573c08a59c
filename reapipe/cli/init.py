"""`reapipe init`."""

from pathlib import Path

import click

from reapipe.cli import _options
from reapipe.cli.text.terminal import say
from reapipe.refusal import Refusal

DODO = '''\
"""`doit list` shows reapipe's tasks, and `doit build` builds all that pipelines/*.toml declare."""

from reapipe.pipeline.tasks import load

DOIT_CONFIG, task_reapipe = load()
'''

_PIPELINE = """\
version = 1

# One environment for each HAR in this folder. Paths start from here.
[[environment]]
capture = "*.har"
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


@click.command()
@click.argument("folder", type=_options.PATH, default=".")
def command(folder: Path) -> None:
    """Write the files that make `doit build` work in a folder.

    A file that is already there is left as it is.
    """
    for name, text in _FILES.items():
        path = folder / name
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            if path.exists() or (path.suffix == ".toml" and any(path.parent.glob("*.toml"))):
                say(f"Kept  {path if path.exists() else path.parent}")
                continue
            path.write_text(text, encoding="utf-8", newline="\n")
        except OSError as error:
            raise Refusal("init", "invalid_request", f"Cannot write {path}: {error.strerror}.") from error
        say(f"Wrote {path}")
    if b"reapipe" not in (folder / "dodo.py").read_bytes():
        say(f"\nAdd these lines to your dodo.py:\n{DODO.partition(chr(10))[2]}")
    say(f"\nSave HAR files in {folder / 'pipelines'}, then run `doit build`.")
