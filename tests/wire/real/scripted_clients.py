"""Record a server while its own client library runs one script, and run another against the server and its copy.

A client is a command that takes a script's name and a URL, and prints a line of JSON for each step.
"""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

from tests.support.needs import need
from tests.support.recording import recorder
from tests.support.serving import serving

HERE = Path(__file__).parent
_CLOCK = re.compile(r"\d{4}-\d\d-\d\d[T ][\d:.]+(Z|[+-][\d:]+)?")


def installed(path):
    found = Path(os.environ.get("TOOLS", "~/.cache/reapipe-ci")).expanduser() / path
    return need(found.exists() and found, f"{path} is not installed: see .ci/install.d/procedure-servers.sh")


def beside_node_modules(folder, name):
    """A copy of a script, where its imports are found."""
    if not (modules := folder / "node_modules").exists():
        modules.symlink_to(installed("rpc-node/node_modules"))
    return shutil.copy(HERE / name, folder)


def steps_of_both(application, client, folder):
    """What the client's `probe` gave from the application and from the copy of its `record`, clocks aside."""

    def run(script, url):
        done = subprocess.run([*map(str, client), script, url], capture_output=True, text=True, timeout=120)
        assert done.returncode == 0, done.stderr
        return [json.loads(_CLOCK.sub("CLOCK", line)) for line in done.stdout.splitlines()]

    with recorder(application.url, "--proxy", "-o", folder / "capture.har") as proxy:
        run("record", proxy.url)
    application.restore()
    with serving(folder / "capture.har", "--http", "--cache", folder / "cache") as copy:
        return run("probe", application.url), run("probe", copy.url)
