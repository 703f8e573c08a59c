"""What the benchmarks share: a scratch folder, the Gitea capture and bundle, the peers, and a measured run."""

import atexit
import gzip
import os
import shutil
import subprocess
import sys
import tempfile
from functools import cache
from pathlib import Path
from typing import NamedTuple

from tests.support.paths import GITEA
from tests.support.processes import run, virtualenv

ISSUE = "/api/v1/repos/mara/storefront/issues/1"
REAPIPE = (sys.executable, "-m", "reapipe")
PEERS = ("mitmproxy==11.0.2", "mitmproxy2swagger==0.14.0", "uvloop")

_LAUNCHER = """
import os, subprocess, sys
_, status, usage = os.wait4((child := subprocess.Popen(sys.argv[1:], stdout=2)).pid, 0)
child.returncode = os.waitstatus_to_exitcode(status)
print(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10))
sys.exit(child.returncode)
"""
"""A child's peak memory starts from its parent's, so the parent must be small."""


class Cost(NamedTuple):
    seconds: float
    """CPU time, with that of its children."""
    mib: float


def cost_of(*command, cwd):
    done = subprocess.run([sys.executable, "-S", "-c", _LAUNCHER, *command], cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr[-2000:]
    return Cost(*map(float, done.stdout.split()))


@cache
def scratch():
    folder = tempfile.mkdtemp(prefix="reapipe-benchmarks-")
    atexit.register(shutil.rmtree, folder)
    return folder


def new_folder():
    return Path(tempfile.mkdtemp(dir=scratch()))


def cold_build(capture):
    """The cost of building with an empty cache, and the bundle."""
    folder = new_folder()
    return cost_of(*REAPIPE, "build", capture, "bundle", "--cache", "cache", cwd=folder), folder / "bundle"


@cache
def gitea_har():
    path = new_folder() / "gitea.har"
    path.write_bytes(gzip.decompress(GITEA.read_bytes()))
    return path


@cache
def gitea_bundle():
    return cold_build(gitea_har())[1]


@cache
def peers():
    """The programs of a virtualenv with mitmproxy, whose pins clash with ours. It is made once, under $TOOLS."""
    folder = Path(os.environ.get("TOOLS") or Path.home() / ".cache" / "reapipe-ci") / "benchmark-peers"
    installed = folder / "installed.txt"
    if not installed.exists() or installed.read_text().split() != list(PEERS):
        run(virtualenv(folder) / "pip", "install", "--quiet", *PEERS)
        installed.write_text("\n".join(PEERS))
    return folder / "bin"
