"""The stages. A new one is a function and a line in STAGES: the cache, `doit plan` and its task follow from that.

Each function imports what it needs, so that a build with nothing to do imports none of it.
"""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from reapipe.jsontext import Json, dumps
from reapipe.pipeline.context import Context, Product, Stage, capture_of, lock_of, manifest_of
from reapipe.pipeline.crashes import as_refusals
from reapipe.pipeline.recipe import TASK_OPTIONS, Recipe
from reapipe.refusal import Refusal

if TYPE_CHECKING:
    from reapipe.episodes.loading import Served
    from reapipe.episodes.task import Task
    from reapipe.evidence import Evidence
    from reapipe.manifest.api import Api
    from reapipe.model.program import Model


def inspect(job: Context) -> Product:
    """Read the recording, and replace its secrets."""
    from reapipe.pipeline.recordings import inspect_recordings

    return Product(*inspect_recordings(job.recipe))


def manifest(job: Context) -> Product:
    """Group the calls into tools."""
    from reapipe.manifest import RULES, build_manifest
    from reapipe.manifest.document import Manifest

    recipe = job.recipe
    if recipe.manifest:
        evidence = _given(job, "manifest", recipe.manifest)
    else:
        rules = RULES if recipe.template_rules is None else _in_order(recipe.template_rules, RULES)
        overrides = _chosen(recipe, ("origin", "templates", "names", "descriptions", "ignore"))
        overrides |= {
            key: names for key in ("other_origins", "dialects") if (names := getattr(recipe, key)) is not None
        }
        capture = capture_of(job)
        build = partial(build_manifest, capture, rules=rules, lock=lock_of(job) if recipe.lock else None, **overrides)
        if recipe.openapi:
            from reapipe.openapi.reading import Reading

            document = Reading(recipe.openapi, capture)
            made = document.added_to(build(revise=document.routes.templates))
        else:
            made = build()
        evidence = _seal(job, "manifest", {"template_rules": made.template_rules, **overrides}, made)
    return Product(evidence, {"name": evidence.result_as(Manifest).name})


def state(job: Context) -> Product:
    """Learn the tables, and what each tool does to them."""
    from reapipe.manifest.api import Api

    if job.recipe.state:
        return Product(_given(job, "state", job.recipe.state))
    routes = manifest_of(job)
    api = Api.of(routes, capture_of(job).records)
    parameters = {"template_rules": routes.template_rules, **_chosen(job.recipe, ("keys",))}
    try:
        with as_refusals("state"):
            model = _learn(api, job)
    except Refusal as refusal:
        if refusal.code != "unsupported_target":
            raise
        facts = {"unavailable": f"{refusal.cause} {refusal.advice}".rstrip()}
        return Product(_seal(job, "state", parameters, facts), facts)
    return Product(_seal(job, "state", parameters, model))


def start(job: Context) -> Product:
    """Read the user's start data, and grow it."""
    from reapipe.start_data import start_data

    made = start_data(job.as_recorded("environment"), job.recipe.start_data, job.recipe.grow)
    return Product(_seal(job, "start", _chosen(job.recipe, ["grow"]), made))


def ui(job: Context) -> Product:
    """Keep the web interface's pages, scripts, styles, fonts and images."""
    from reapipe.pipeline.interface import interface_of

    made, files = interface_of(job)
    return Product(_seal(job, "ui", {}, made), files=files)


def authenticate(job: Context) -> Product:
    """Check that capture, manifest and state belong together, admit the catalog, and judge the copy."""
    from reapipe.pipeline.summary import summarise

    evidence_ids = {stage: job.entries[stage].id for stage in ("inspect", "manifest")}
    summary = summarise(job.served(), capture_of(job), manifest_of(job), evidence_ids, job.recipe.writes)
    parameters = {"name": job.name, "writes": job.recipe.writes} | _chosen(job.recipe, ["max_state_bytes"])
    if rules := job.served().rules:
        parameters["rules"] = {"name": rules.name, "sha256": rules.sha256}
    return Product(_seal(job, "authenticate", parameters, summary), summary.counts)


def verifier(job: Context) -> Product:
    """Plan what the bundle's verifier checks."""
    from reapipe.bundle import verifier_plan

    return Product(_seal(job, "verifier", {}, verifier_plan(job.served())))


def bundle(job: Context) -> Product:
    """Make the bundle's files, in the cache."""
    import hashlib

    from reapipe.bundle import Plan, bundle_files
    from reapipe.pipeline.summary import Summary

    pair = job.evidence("inspect"), job.evidence("manifest")
    plan = job.evidence("verifier").result_as(Plan)
    reproduction = job.evidence("authenticate").result_as(Summary).reproduction
    package, tasks = job.recipe.package, _agent_tasks(job)
    files = bundle_files(
        job.served(),
        *pair,
        job.state(),
        plan,
        start=job.start(),
        ui=(job.evidence("ui"), job.files("ui")) if job.recipe.ui else None,
        reproduction=reproduction,
        package=package,
        tasks=tasks,
    )
    listed = [
        {"path": path, "bytes": len(content), "sha256": hashlib.sha256(content).hexdigest()}
        for path, content in sorted(files.items())
    ]
    return Product(_seal(job, "bundle", {}, {"files": listed}), files=files)


def fidelity(job: Context) -> Product:
    """Measure agreement with the probes."""
    from reapipe.pipeline.fidelity import measure

    report, facts = measure(job.served(), job.recipe)
    return Product(_seal(job, "fidelity", {}, report), facts)


def tasks(job: Context) -> Product:
    """Generate tasks for an agent, and write them beside the bundle."""
    document = generated_tasks(job.served(), job.recipe)
    parameters = {option.removeprefix("task_"): getattr(job.recipe, option) for option in TASK_OPTIONS}
    return Product(_seal(job, "tasks", parameters, document), files={TASK_FILE: dumps(document) + b"\n"})


_PRIVACY = ("keep_secrets", "secret", "not_secret", "anonymise")
STAGES = {
    "inspect": Stage(inspect, (), ("captures", "aliases", *_PRIVACY), lambda recipe: recipe.captures),
    "manifest": Stage(
        manifest,
        ("inspect",),
        (
            "manifest",
            "lock",
            "template_rules",
            "origin",
            "templates",
            "names",
            "descriptions",
            "ignore",
            "dialects",
            "other_origins",
            "openapi",
        ),
    ),
    "state": Stage(state, ("inspect", "manifest"), ("state", "lock", "keys", "schema")),
    "start": Stage(
        start,
        ("inspect", "manifest", "state"),
        ("start_data", "grow", "rules", "max_state_bytes"),
        is_wanted=lambda recipe: bool(recipe.start_data or recipe.grow),
    ),
    "ui": Stage(
        ui,
        ("inspect", "manifest", "state"),
        ("captures",),
        lambda recipe: recipe.captures,
        is_wanted=lambda recipe: recipe.ui,
    ),
    "authenticate": Stage(
        authenticate, ("inspect", "manifest", "state", "start"), ("name", "writes", "max_state_bytes", "rules")
    ),
    "verifier": Stage(verifier, ("authenticate",)),
    "bundle": Stage(bundle, ("authenticate", "verifier", "ui"), ("package", "agent_tasks")),
    "tasks": Stage(tasks, ("authenticate",), TASK_OPTIONS),
    "fidelity": Stage(fidelity, ("authenticate",), ("probes", "aliases", *_PRIVACY), lambda recipe: recipe.probes),
}
BUILD = ("inspect", "manifest", "state", "start", "ui", "authenticate", "verifier", "bundle")
"""The stages behind a bundle, in order."""
TASK_FILE = "tasks.json"


def wanted(stages: Iterable[str], recipe: Recipe) -> list[str]:
    """Those of these stages that a recipe has."""
    return [stage for stage in stages if STAGES[stage].is_wanted(recipe)]


def generated_tasks(served: "Served", recipe: Recipe) -> dict[str, Json]:
    from reapipe.tasks import tasks_document
    from reapipe.tasks.selection import presented, select_tasks

    made = select_tasks(
        served, count=recipe.task_count, seed=recipe.task_seed, start=recipe.task_start, depth=recipe.task_depth
    )
    return tasks_document(served, presented(served, made, recipe.task_split_by, recipe.task_distractors))


def _agent_tasks(job: Context) -> "list[Task]":
    if not (asked := job.recipe.agent_tasks):
        return []
    from reapipe.tasks.selection import select_tasks

    served = job.served()
    return select_tasks(served, asked) if isinstance(asked, Path) else select_tasks(served, count=asked)


def _chosen(recipe: Recipe, options: Iterable[str]) -> dict[str, Json]:
    """Those of these options that the recipe sets."""
    return {option: value for option in options if (value := getattr(recipe, option))}


def _in_order(rules: Sequence[str], known: Sequence[str]) -> list[str]:
    """Rules apply in one fixed order, however they were listed."""
    if repeated := [rule for rule in rules if rules.count(rule) > 1]:
        raise Refusal("manifest", "invalid_request", f"The template rule {repeated[0]!r} is given twice.")
    return sorted(rules, key=lambda rule: known.index(rule) if rule in known else -1)


def _learn(api: "Api", job: Context) -> "Model":
    from reapipe.learn import learn
    from reapipe.manifest.lock.tables import locked_origins

    recipe = job.recipe
    locked = locked_origins(lock_of(job), api) if recipe.lock else None
    if not (recipe.schema or recipe.keys):
        return learn(api.plain, api.operations, locked=locked)
    from reapipe.pipeline.schema_file import learn_corrected

    return learn_corrected(api, recipe, locked)


def _seal(job: Context, operation: str, parameters: Json, result: object) -> "Evidence":
    """A stage's result as Evidence, whose parents are the stages that it needs."""
    from reapipe.evidence import seal

    parents = tuple(job.entries[need].id for need in wanted(STAGES[operation].needs, job.recipe))
    return seal(operation, parameters, parents, result)


def _given(job: Context, stage: str, path: Path) -> "Evidence":
    """Evidence that the user brings in place of a stage's own."""
    from reapipe.evidence import read_evidence

    if unused := [
        name for name in ("openapi", "schema") if name in STAGES[stage].options and getattr(job.recipe, name)
    ]:
        cause = f"`{unused[0]}` has no effect on {path}, which is taken as it is."
        raise Refusal(stage, "invalid_request", cause, f"Give it to `reapipe {stage}` instead.")
    evidence = read_evidence(path)
    parents = [job.entries[need].id for need in STAGES[stage].needs]
    if evidence.operation != stage:
        cause = f"{path} is {evidence.operation} Evidence, not {stage} Evidence."
    elif list(evidence.parents) != parents:
        cause = f"{path} was made from {', '.join(evidence.parents)}, not from {', '.join(parents)}."
    else:
        return evidence
    raise Refusal("authenticate", "invalid_request", cause, f"Make it with `reapipe {stage} --json` from this capture.")
