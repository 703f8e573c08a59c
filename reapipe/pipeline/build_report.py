"""Build one environment, and report on it in the document that `--json` prints."""

import shlex
import shutil
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import msgspec

from reapipe.capture.document import Notice
from reapipe.jsontext import Json
from reapipe.pipeline.job import Job
from reapipe.pipeline.outputs import folder_of, update_lock, write_output
from reapipe.pipeline.plan import Step, lock_report, steps
from reapipe.pipeline.summary import Summary
from reapipe.ui.document import Ui

VERSION = 1


def build(job: Job, *, user_owned: bool = False) -> dict[str, Json]:
    """Build one environment and return the report. With a read-only cache this is a dry run, which writes nothing.

    With `user_owned` the folder is the user's: it must be absent or empty, and `doit clean` never hears of it.
    """
    from reapipe.bundle import check_destination, write_bundle

    planned = job.cache.read_only
    if user_owned and not planned:
        check_destination(folder_of(job), replace_own=False)
    update_lock(job)
    job.ensure("bundle")
    report = build_report(job, steps(job), planned=planned)
    if planned:
        return report
    if user_owned:
        write_bundle(job.files("bundle"), folder_of(job), replace_own=False)
    else:
        write_output(job)
    job.cache.remember_digests()
    return report


def build_report(job: Job, stages: Iterable[Step], *, planned: bool = False) -> dict[str, Json]:
    """The document that `--json` prints."""
    summary = job.evidence("authenticate").result_as(Summary)
    folder, package = folder_of(job).absolute(), job.recipe.package
    ui = job.evidence("ui").result_as(Ui) if job.recipe.ui else None
    serve = [*_command(), "serve", str(folder), *["--ui"] * job.recipe.ui]
    report = {
        "version": VERSION,
        "status": "planned" if planned else "built",
        "directory": str(folder),
        **msgspec.structs.asdict(summary),
        "capture": summary.capture | {"input": job.entries["inspect"].facts["input"]},
        "package_source": {"kind": "file", "name": package.name} if package else {"kind": "running"},
        "stages": list(stages),
        "files": job.evidence("bundle").result["files"],
        **lock_report(job),
        **({"ui": _overview(job, ui)} if ui else {}),
        "warnings": [*_naming(job), *summary.warnings, *(ui.warnings if ui else ())],
        "next": [shlex.join(serve), shlex.join(["agent-env", "run", str(folder)])],
    }
    document: dict[str, Json] = msgspec.to_builtins(report)
    return document


def _overview(job: Job, ui: Ui) -> dict[str, Json]:
    pages, files = sum(asset.kind != "file" for asset in ui.assets), job.files("ui")
    held = {"cookies": ui.storage.cookies, "storage": ui.storage.local | ui.storage.session, "token": ui.token}
    sizes = {"pages": pages, "files": len(files), "bytes": sum(map(len, files.values()))}
    return {"evidence_id": job.entries["ui"].id, **sizes, "session": [part for part in held if held[part]]}


def _command() -> list[str]:
    """How the user's shell starts this very reapipe."""
    found = shutil.which("reapipe")
    ours = found and Path(found).resolve().parent == Path(sys.executable).parent.resolve()
    return ["reapipe"] if ours else [sys.executable, "-m", "reapipe"]


def _naming(job: Job) -> Iterator[Notice]:
    if job.recipe.name is None and not job.entries["manifest"].facts["name"]:
        message = f"The origin is a loopback name or an IP address, so the file names the environment {job.name}."
        yield Notice("name-from-file", f"{message} --name chooses another.")
