"""Write `fixtures.tar.xz` and `tools.json` with the release, commit b0d5efe. Newer code must never write them.

Install a checkout of that commit with its `test` extra, and run this from the checkout's root:

    PYTHONPATH=. python /path/to/make_fixtures.py ../shared/dialects

The archive holds:

    examples/NAME/   for each example capture: its bundle, answers, snapshots, state documents and task files
    shop/            a small project with its cache, its Evidence, a bundle with agent tasks, and rollouts
    dialects/NAME/   for a made-up recording in each dialect: the HAR, its cache, and saved files

Every bundle carries an empty wheel, since the real one is larger than all the rest.
"""

import json
import lzma
import os
import shutil
import sys
import tarfile
import tempfile
import zipfile
from pathlib import Path

import msgspec

import reapipe
from reapipe.capture import read_capture
from tests.support.commands import doit, invoke
from tests.support.har import write_har
from tests.support.model_server import model_server, solving
from tests.support.serving import SHOP

HERE = Path(__file__).resolve().parent
PIPELINES = Path("pipelines").resolve()
SEED = 7
NO_TASKS = ("base64-label", "graphql-batch", "target-header", "trpc-batch", "xml-api")
"""The recordings for which the release has no tasks, if it builds them at all."""


def main():
    with tempfile.TemporaryDirectory() as folder:
        scratch = Path(folder)
        os.environ["REAPIPE_CACHE"] = str(scratch / "cache")
        wheel = scratch / "reapipe-0.1.0-py3-none-any.whl"
        with zipfile.ZipFile(wheel, "w") as archive:
            archive.writestr(zipfile.ZipInfo("reapipe/__init__.py"), "")
        captures = sorted(PIPELINES.glob("*/capture.har.gz"))
        tools = {har.parent.name: example(har, scratch / "out/examples" / har.parent.name, wheel) for har in captures}
        shop(scratch / "out/shop", wheel)
        for case in sorted(Path(sys.argv[1]).resolve().glob("*/capture.har")):
            dialect(case, scratch / "out/dialects" / case.parent.name)
        pack(scratch / "out", HERE / "fixtures.tar.xz")
    (HERE / "tools.json").write_text(json.dumps(tools, indent=2) + "\n")


def example(capture, folder, wheel):
    """Write one example's files, and return the names of its tools."""
    folder.mkdir(parents=True)
    invoke("build", capture, "bundle", "--package", wheel, cwd=folder)
    environment = reapipe.load(folder / "bundle")
    recordings = [capture, *(capture.with_name(f"probe-{kind}.har.gz") for kind in ("reads", "writes", "errors"))]
    calls = {path.name.split(".")[0]: list(calls_in(path, environment)) for path in recordings}
    write(folder / "answers.json", {name: answers(environment.start(), made) for name, made in calls.items()})

    for name, options in {"tasks": ("--count", 12), "tasks-seeded": ("--count", 12, "--start", SEED)}.items():
        write(folder / f"{name}.json", invoke("tasks", capture, *options, "--json", cwd=folder).json)

    writes = calls["probe-writes"]
    coverage = environment.served.environment.coverage
    from_state = {name for name, entry in coverage.items() if entry.source == "state" and not entry.writes}
    reads = [call for call in calls["probe-reads"] + writes if call[0] in from_state]
    task = next(task for task in environment.tasks(12, start=SEED) if task.kind != "question")
    episodes = {
        "written": (environment.start(), writes),
        "unlogged": (environment.start(log=False), writes),
        "seeded": (environment.start(seed=SEED), writes[:12]),
        "task": (environment.start(task=task), [(step.tool, step.arguments) for step in task.solution]),
    }
    for name, (episode, made) in episodes.items():
        answers(episode, made)
        save(episode, folder / name, reads, writes)

    loaded = environment.start()
    loaded.load(episodes["written"][0].dump())
    save(loaded, folder / "loaded", reads, writes)
    write(folder / "recorded-state.json", environment.start().dump())

    manifest = invoke("manifest", capture, "--json", cwd=folder).json["result"]
    return {"all": [tool["name"] for tool in manifest["tools"]], "served": [tool.name for tool in environment.tools]}


def save(episode, folder, reads, writes):
    """An episode's snapshot and state document, with what the release then says of it."""
    folder.mkdir()
    episode.snapshot().save(folder / "snapshot.json")
    write(folder / "state.json", episode.dump())
    free = episode.fork()
    free.task = None  # A task would cap the calls.
    begun = free.fork()
    begun.reset()
    facts = {
        "seed": episode.seed,
        "task": episode.task and episode.task.id,
        "log": [[call.tool, call.arguments] for call in episode.log],
        "score": msgspec.to_builtins(episode.score()),
        "diff": msgspec.to_builtins(episode.diff()),
        "reads": answers(free.fork(), reads),
        "reads_at_start": answers(begun, reads),
        "writes": answers(free.fork(), writes[:12]),
    }
    write(folder / "facts.json", facts)


def shop(folder, wheel):
    folder.mkdir()
    invoke("init", cwd=folder)
    (folder / "pipelines/environments.toml").rename(folder / "initial-pipeline.toml")
    write_har(folder / "pipelines/shop.har", *SHOP)
    shutil.copy(HERE / "written/pipeline.toml", folder / "pipelines")
    shutil.copy(wheel, folder / "pipelines")
    doit("verifier", "tasks", "compare", "cache=cache", cwd=folder)
    (folder / "cache/digests.json").unlink()  # It describes the files of this machine.

    for stage, name in (("inspect", "capture"), ("manifest", "manifest"), ("state", "state")):
        (folder / f"{name}.json").write_text(invoke(stage, "pipelines/shop.har", "--json", cwd=folder).stdout)
    invoke("build", "pipelines/shop.har", "exam", "--name", "shop", "--agent-tasks", 3, "--package", wheel, cwd=folder)

    written = invoke("tasks", "pipelines/shop.har", "--from", HERE / "written/tasks.toml", "--json", cwd=folder)
    write(folder / "tasks.json", written.json)
    with model_server(solving(reapipe.load(folder / "exam").read_tasks(folder / "tasks.json"))) as model:
        options = ("--base-url", model.url, "--model", "scripted", "--tasks", "tasks.json", "--out", "results")
        invoke("eval", "exam", *options, cwd=folder)


def dialect(capture, folder):
    """The release read no dialect, so its tools and its tables are far from those of a later build."""
    if capture.parent.name in NO_TASKS:
        return
    environment = reapipe.load(capture, cache=folder / "cache")
    (folder / "cache/digests.json").unlink(missing_ok=True)
    shutil.copy(capture, folder)
    write(folder / "recorded-state.json", environment.start().dump())
    for name, options in {"tasks": (), "tasks-seeded": ("--start", SEED)}.items():
        write(folder / f"{name}.json", invoke("tasks", capture, "--count", 8, *options, "--json", cwd=folder).json)

    episode = environment.start()
    write(folder / "answers.json", answers(episode, calls_in(capture.with_name("probe-main.har"), environment)))
    episode.snapshot().save(folder / "snapshot.json")
    write(folder / "state.json", episode.dump())
    for task in (task for task in environment.tasks(8) if task.kind != "question"):
        episode = environment.start(task=task)
        answers(episode, [(step.tool, step.arguments) for step in task.solution])
        episode.snapshot().save(folder / f"solved-{task.id}.json")
    if capture.parent.name.startswith("tenant"):
        all_solved(environment, folder)


def all_solved(environment, folder):
    """One snapshot with new rows and changed ones."""
    episode = environment.start()
    steps = [step for task in environment.tasks(30) for step in task.solution]
    answers(episode, [(step.tool, step.arguments) for step in steps if not step.tool.startswith("delete")])
    episode.snapshot().save(folder / "all-solved.json")


def calls_in(recording, environment):
    """A recording's requests as tool calls, without those whose body has a type that the capture never sent there."""
    served = environment.served
    for record in read_capture(recording).records:
        if call := served.catalog.arguments(record.request):
            recorded = [one for one in served.environment.recordings.of[call[0]] if one.response.status < 400]
            known = {pair for one in recorded for pair in types_in(one.request.body.value)}
            for pointer, value in served.environment.members(call[0]).items():
                known |= set(types_in(value, pointer))
            places = {pointer for pointer, _ in known}
            if all(pair in known or pair[0] not in places for pair in types_in(record.request.body.value)):
                yield call


def types_in(value, pointer=""):
    yield pointer, type(value)
    for name, part in value.items() if isinstance(value, dict) else ():
        yield from types_in(part, f"{pointer}/{name}")
    for item in value if isinstance(value, list) else ():
        yield from types_in(item, f"{pointer}/*")


def answers(episode, calls):
    """Each call with its status, headers and body, or with the code of reapipe's own error."""
    found = []
    for tool, arguments in calls:
        content = json.loads(episode.call(tool, arguments).text)
        found.append([tool, arguments, {"error": content["error"]} if "error" in content else content])
    return found


def write(path, document):
    path.write_text(json.dumps(document, separators=(",", ":")))


def pack(folder, path):
    """The same files give the same archive: it has no owner and no time."""
    with lzma.open(path, "wb", preset=9 | lzma.PRESET_EXTREME) as packed, tarfile.open(None, "w", packed) as archive:
        for file in sorted(folder.rglob("*")):
            if file.is_file() and "__pycache__" not in file.parts:
                entry = tarfile.TarInfo(file.relative_to(folder).as_posix())
                entry.size = file.stat().st_size
                with file.open("rb") as content:
                    archive.addfile(entry, content)


if __name__ == "__main__":
    main()
