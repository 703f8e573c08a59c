"""How many names and task ids outlast an added capture: `python -m tests.benchmarks.lock [APPLICATION]...`.

Each of an application's probes is added to its capture. A probe begins from the capture's first data again, so the two
contradict each other wherever both wrote. `sequel` is free of that: it adds the capture's last third to the rest.
"""

import gzip
import json
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import reapipe
from reapipe import jsontext
from reapipe.migration import MigrationError
from reapipe.tasks import tasks_document
from reapipe.tasks.migration import TaskMigration
from tests.support.commands import invoke
from tests.support.paths import capture_of, probes_of

ROW = "{:28}{:>12}{:>10}{:>12}{:>12}{:>12}{:>12}{:>10}{:>10}{:>10}"


def cases(application, folder):
    """Each case's name, its first capture and those that are added."""
    capture, probes = capture_of(application), probes_of(application)
    log = json.loads(gzip.decompress(capture.read_bytes()))["log"]
    cut = len(log["entries"]) * 2 // 3
    for name, entries in (("early.har", log["entries"][:cut]), ("late.har", log["entries"][cut:])):
        (folder / name).write_text(json.dumps({"log": log | {"entries": entries}}))
    yield "sequel", folder / "early.har", [folder / "late.har"]
    yield from ((probe.name[6:-7], capture, [probe]) for probe in probes)
    if application == "gitea":  # Only these two together change what a path parameter is called.
        yield "reads and tasks", capture, [probe for probe in probes if probe.name[6:-7] in ("reads", "tasks")]


def built(folder, *arguments):
    invoke("build", *arguments, "--name", "app", cwd=folder)
    return reapipe.load(folder / "build/app")


def played(environment, task):
    episode = environment.start()
    return [episode.call(step.tool, step.arguments).body for step in task.solution]


def is_still_true(task, old, new):
    """Whether its solution earns its reward in the new build. One that only reads must see what it did."""
    if not task.expected.changes:
        return played(old, task) == played(new, task)
    with suppress(MigrationError):
        return bool(TaskMigration(new.served, None, new.served.environment.initial).of(task))
    return False


def measure(folder, first, added, *options):
    (folder / "app.lock").unlink(missing_ok=True)
    old, new = built(folder, first, *options), built(folder, first, *added, *options)
    tasks, drawn = old.tasks(100), {task.instruction: task.id for task in new.tasks(100)}
    true = [task for task in tasks if is_still_true(task, old, new)]
    again = [task for task in true if task.instruction in drawn]
    (folder / "old.json").write_bytes(jsontext.dumps(tasks_document(old.served, tasks)))
    kept = {
        task["id"] for task in invoke("tasks", "build/app", "--keep", "old.json", "--json", cwd=folder).json["tasks"]
    }
    names = {tool.name for tool in old.tools}
    return (
        f"{len(names & {tool.name for tool in new.tools})}/{len(names)}",
        f"{sum(task.id in drawn.values() for task in tasks)}/{len(tasks)}",
        len(true),
        len(again),
        sum(drawn[task.instruction] == task.id for task in again),
        sum(task.id in kept for task in true),
        sum(task.id in kept for task in tasks) - sum(task.id in kept for task in true),
    )


def main(applications):
    print(ROW.format("", "no lock:", "", "lock:", "", "", "of those,", "with", "--keep:", ""))
    print(ROW.format("", "names", "ids", "names", "ids", "still true", "drawn", "same id", "true", "others"))
    for application in applications:
        with TemporaryDirectory() as temporary:
            folder = Path(temporary)
            for name, first, added in cases(application, folder):
                plain, locked = measure(folder, first, added), measure(folder, first, added, "--lock", "app.lock")
                print(ROW.format(f"{application}, {name}", *plain[:2], *locked), flush=True)


if __name__ == "__main__":
    main(sys.argv[1:] or ["gitea", "mailpit", "mlflow", "n8n"])
