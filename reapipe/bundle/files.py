"""The files of a bundle. The same inputs give the same bytes."""

import hashlib
import re
from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from reapipe.bundle.package import given_package, running_package
from reapipe.bundle.plan import Plan
from reapipe.bundle.receipt import RECEIPT, receipt
from reapipe.bundle.steps import REWARD, json_file, task_files
from reapipe.episodes.loading import RULES_FILE, Served
from reapipe.evidence import Evidence
from reapipe.limits import MAX_STATE_BYTES
from reapipe.model.reproduction import Reproduction
from reapipe.refusal import Refusal
from reapipe.ui.document import EVIDENCE_FILE

if TYPE_CHECKING:
    import jinja2

    from reapipe.episodes.task import Task

_TEMPLATES = Path(__file__).with_name("templates")
_PORTABLE_NAME = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*")
_GATEWAY_SERVICES = {"gateway", "servicedb", "pgweb", "db-mcp", "website-browser"}
"""Names that the framework's gateway keeps for its own containers. An environment with one is deployed alone."""


def bundle_files(
    served: Served,
    capture: Evidence,
    manifest: Evidence,
    state: Evidence | None,
    plan: Plan,
    *,
    start: Evidence | None = None,
    ui: tuple[Evidence, Mapping[str, bytes]] | None = None,
    reproduction: Reproduction | None = None,
    package: Path | None = None,
    tasks: Sequence["Task"] = (),
) -> dict[str, bytes]:
    """Each file's content by its path in the bundle.

    `package` replaces the running reapipe in the image. With `tasks`, the bundle has an agent try each of them.
    `ui` is the web interface's Evidence with its files.
    """
    name = _portable(served.name)
    carried = given_package(package) if package else running_package()
    state = state if served.environment.model else None
    limit = {} if served.max_state_bytes == MAX_STATE_BYTES else {"max_state_bytes": served.max_state_bytes}
    own = {member: True for member, has in (("rules", served.rules), ("start_data", start)) if has}
    inputs = {
        "evidence.json": capture.bytes,
        "manifest.json": manifest.bytes,
        **({"state.json": state.bytes} if state else {}),
        **({RULES_FILE: served.rules.source.encode()} if served.rules else {}),
        **({"start.json": start.bytes} if start else {}),
        **({EVIDENCE_FILE: ui[0].bytes} if ui else {}),
        "options.json": json_file({"version": 2 if own else 1, "name": name, "writes": served.writes} | limit | own),
    }
    facts = {
        "name": name,
        "plan": plan,
        "reproduction": reproduction,
        "tasks": tasks,
        "capture": capture,
        "manifest": manifest,
        "state": state,
        "rules": served.rules,
        "start": start,
        "ui": ui and ui[0],
        "no_state": served.state,
        "inputs": list(inputs),
        "package": carried.name,
        "package_sha256": hashlib.sha256(carried.content).hexdigest(),
        "alone": name in _GATEWAY_SERVICES,
    }
    context = {
        "Dockerfile": _render("Dockerfile", facts),
        "env.toml": _render("env.toml", facts),
        "requirements.txt": (_TEMPLATES / "requirements.txt").read_text("utf-8").encode(),
        carried.name: carried.content,
        **inputs,
        **(ui[1] if ui else {}),
    }
    files = {
        "README.md": _render("README.md", facts),
        **{f"envs/{name}/{file}": content for file, content in context.items()},
        f"artifacts/check_{name}/verify.py": _render("verify.py", facts),
        **({f"artifacts/{REWARD}/verify.py": _render("reward.py", facts)} if tasks else {}),
        **task_files(name, tasks),
    }
    return {**files, RECEIPT: receipt(files)}


def _portable(name: str) -> str:
    """The name goes into paths and templates as it is, so it must mean nothing to any of them."""
    if not _PORTABLE_NAME.fullmatch(name):
        advice = "Pass --name with up to 64 lower-case letters, digits and single hyphens."
        raise Refusal("bundle", "invalid_request", f"{name!r} cannot name a bundle.", advice)
    return name


def _render(template: str, facts: dict[str, object]) -> bytes:
    return _templates().get_template(f"{template}.jinja").render(facts).encode()


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_TEMPLATES),
        undefined=jinja2.StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    templates.filters["python"] = ascii
    return templates
