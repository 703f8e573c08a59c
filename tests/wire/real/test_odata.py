"""Record a real SAP CAP service while an OData client works, and run another script against it and its copy."""

import json
import os
import re
import shutil
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.support.commands import reapipe
from tests.support.needs import need
from tests.support.ports import free_port
from tests.support.processes import listening, run
from tests.support.recording import recorder
from tests.support.serving import serving

pytestmark = pytest.mark.integration

SCRIPTS = Path(__file__).parent / "cap"
MODULES = Path(os.environ.get("TOOLS", "~/.cache/reapipe-ci")).expanduser() / "dialect-servers/node_modules"


@contextmanager
def service(folder):
    port = free_port()
    command = ["node", SCRIPTS / "server.js", str(port)]
    with listening(command, port, cwd=folder, env={"NODE_PATH": MODULES}, ready="/ready") as url:
        yield url


def client(url, version, script):
    """Each step's result, without the ports in its links."""
    printed = run("node", SCRIPTS / "client.js", url, version, script, env={"NODE_PATH": MODULES})
    return json.loads(re.sub(r"(localhost|127\.0\.0\.1):\d+", "host", printed) or "{}")


@pytest.mark.parametrize("version", ["4", "2"])
def test_a_client_gets_from_the_copy_what_it_gets_from_the_service(tmp_path, version):
    need(
        shutil.which("node") and (MODULES / "@sap/cds").is_dir(), "CAP is missing: see .ci/install.d/dialect-servers.sh"
    )
    with service(tmp_path) as url, recorder(url, "--proxy", "-o", tmp_path / "nursery.har") as proxy:
        client(proxy.url, version, "capture")
    with service(tmp_path) as url:
        theirs = client(url, version, "probe")

    reapipe("build", "nursery.har", "bundle", cwd=tmp_path)
    with serving(tmp_path / "bundle", "--http") as copy:
        ours = client(copy.url, version, "probe")

    assert (theirs["count"], theirs["count again"], theirs["read the update"]["grower"]["name"]) == (3, 2, "Varga")
    differing = {step: (ours[step], theirs[step]) for step in theirs if ours[step] != theirs[step]}
    assert not differing, f"{len(theirs) - len(differing)} of {len(theirs)} agree: {json.dumps(differing)}"
