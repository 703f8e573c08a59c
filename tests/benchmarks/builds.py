"""What a build costs, as whole processes."""

import json
import os
import shutil
import sys
import time
from functools import partial

from tests.benchmarks.figures import Figure, in_turns
from tests.benchmarks.workbench import REAPIPE, cold_build, cost_of, gitea_har, new_folder, peers
from tests.support.har import START, entry

CAPTURES, TASKS = 500, 3000
DOIT = (sys.executable, "-m", "doit")
PLAIN_DODO = f"""
from pathlib import Path

def task_touch():
    for number in range({TASKS}):
        target = Path(f"out/{{number}}")
        yield dict(name=number, file_dep=[f"in/{{number}}"], targets=[target], actions=[target.touch])
"""
RULES = """
import reapipe

rules = reapipe.Rules()  # {}

@rules.tool("*")
def passed_on(call, state, learned):
    return learned(call)
"""


def build():
    ours, theirs = in_turns(3, lambda: cold_build(gitea_har())[0].seconds, _two_passes)
    return [Figure("Cold build of Gitea, CPU", "s", min(ours), min(theirs), "mitmproxy2swagger", at_most=2)]


def edit():
    folder = new_folder()

    def check_after_an_edit():
        (folder / "rules.py").write_text(RULES.format(time.time()))
        return cost_of(*REAPIPE, "check", gitea_har(), "--rules", "rules.py", "--cache", "cache", cwd=folder).seconds

    ((first, *later),) = in_turns(4, check_after_an_edit)
    return [Figure("Check of Gitea after a rule's edit, CPU", "s", min(later), first, "the first check", at_most=0.5)]


def grow():
    grown = cost_of(*REAPIPE, "build", gitea_har(), "out", "--grow", "10000", "--cache", "cache", cwd=new_folder())
    plain = cold_build(gitea_har())[0]
    return [
        Figure("Cold build of Gitea at 10,000 rows, CPU", "s", grown.seconds, plain.seconds, "as recorded", at_most=10)
    ]


def _two_passes():
    folder, origin = new_folder(), _origin()
    command = peers() / "mitmproxy2swagger", "-i", gitea_har(), "-o", "spec.yaml", "-p", origin
    first, spec = cost_of(*command, cwd=folder), folder / "spec.yaml"
    spec.write_text(spec.read_text().replace("- ignore:", "- "))
    second = cost_of(*command, cwd=folder)
    assert "responses:" in spec.read_text()
    return first.seconds + second.seconds


def _origin():
    return "/".join(json.loads(gitea_har().read_bytes())["log"]["entries"][0]["request"]["url"].split("/")[:3])


def rebuild():
    """The captures are copies, so that the first build learns once. Each has a name and a bundle of its own."""
    ours, theirs = new_folder(), new_folder()
    cost_of(*REAPIPE, "init", cwd=ours)
    for number in range(CAPTURES):
        shutil.copy(gitea_har(), ours / "pipelines" / f"app-{number}.har")
    (theirs / "dodo.py").write_text(PLAIN_DODO)
    (theirs / "out").mkdir()
    (theirs / "in").mkdir()
    for number in range(TASKS):
        (theirs / "in" / str(number)).write_text(str(number))
    runs = partial(cost_of, *DOIT, "build", cwd=ours), partial(cost_of, *DOIT, cwd=theirs)
    in_turns(1, *runs)
    assert len(list((ours / "build").glob("app-*"))) == CAPTURES
    keys = set((ours / "cache" / "keys").iterdir())
    time.sleep(3)  # A file that was only just written is hashed again.
    seconds = [min(cost.seconds for cost in costs) for costs in in_turns(4, *runs)]
    assert set((ours / "cache" / "keys").iterdir()) == keys, "a stage ran again"
    for folder in (ours, theirs):
        shutil.rmtree(folder)
    return [Figure(f"Rebuild of {CAPTURES} unchanged captures, CPU", "s", *seconds, "doit, 3,000 tasks", at_most=3)]


def large():
    """The Gitea capture, among scripts and images of 10 MB each."""
    document, path = json.loads(gitea_har().read_bytes()), new_folder() / "large.har"
    script = entry("GET", f"{_origin()}/app.js", 'var a="x\\n";function f(){return 1}\n' * 285_000 + "// 😀")
    script["response"]["content"]["mimeType"] = "text/javascript"
    image = entry("GET", f"{_origin()}/photo.png", os.urandom(10_000_000), media_type="image/png")
    pair = "".join(json.dumps(one | {"startedDateTime": START.isoformat()}) + "," for one in (script, image))
    with path.open("w") as file:
        file.write('{"log": {"version": "1.2", "entries": [')
        while file.tell() < 500e6:
            file.write(pair)
        file.write(json.dumps(document["log"]["entries"])[1:] + "}}")
    cost, _ = cold_build(path)
    path.unlink()
    return [
        Figure("Build of a 500 MB HAR, memory", "MiB", cost.mib, at_most=250),
        Figure("Build of a 500 MB HAR, CPU", "s", cost.seconds),
    ]
