"""Load an environment from a bundle or from Evidence, after checking that its parts belong together."""

import copy
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple, Self

import msgspec
from msgspec.structs import replace

from reapipe import jsontext, textfile
from reapipe.capture.document import Capture
from reapipe.catalog import Catalog
from reapipe.engine.environment import Environment, Writes
from reapipe.engine.state import State
from reapipe.episodes.own_start import OwnStart, StartData
from reapipe.episodes.recent import RecentResults
from reapipe.episodes.redirects import Redirects
from reapipe.evidence import Evidence, read_evidence
from reapipe.jsontext import Json
from reapipe.limits import MAX_STATE_BYTES
from reapipe.manifest.api import Api
from reapipe.manifest.document import Manifest
from reapipe.migration import Recorded
from reapipe.model.coverage import Coverage
from reapipe.model.program import Model
from reapipe.refusal import Refusal
from reapipe.ui.document import EVIDENCE_FILE, Interface
from reapipe.wire import Wire

if TYPE_CHECKING:
    from reapipe.rules.files import RulesFile

RULES_FILE = "rules.py"
_REBUILD = "Build them again from one capture."


class Learned(NamedTuple):
    api: Api
    model: Model | None
    state_id: str


class Served(msgspec.Struct, frozen=True, eq=False):
    """A loaded environment: the engine's model and recordings, with the tools that an agent is shown."""

    name: str
    environment: Environment
    catalog: Catalog
    state: dict[str, Json]
    """Whether it is `served` from the state, with its `evidence_id`, or else the `reason` why it replays."""
    origin: str
    """Where the application was recorded."""
    redirects: Redirects
    capture_sha256: str
    """Names the recording, and is the same in every build of it."""
    strict: Environment | None = None
    """What answers clients in place of `environment`, if doubted calls are refused. Seeds and tasks never use it."""
    repeats: int = 0
    """As in `Capture.repeats`."""
    anonymised: bool = False
    """As in `Capture.anonymised`."""
    find_build: Callable[[str], "Served | None"] | None = None
    """Loads another build by the id of its state Evidence, where there is a cache that may still hold it."""
    state_bytes: int = 0
    """The size of the start state's document."""
    max_state_bytes: int = MAX_STATE_BYTES
    """The largest document that a server loads or writes."""
    rules: "RulesFile | None" = None
    learned: Learned | None = None
    """What the rules were applied to."""
    recent: RecentResults = msgspec.field(default_factory=RecentResults)
    own_start: OwnStart | None = None
    interface: Interface | None = None
    """The web interface, if that is served too."""

    @property
    def start(self) -> State:
        """Where episodes begin: in the user's own data, or else in the recorded state."""
        return self.own_start.state if self.own_start else self.environment.initial

    def starting_from(self, data: StartData) -> Self:
        own = data.loaded(self.environment)
        size = _checked_size(self.environment, own.state, self.max_state_bytes)
        return replace(self, own_start=own, state_bytes=size)

    def recorded(self) -> Recorded:
        """What a file of another build is migrated by."""
        return Recorded(self.environment, self.catalog.api.exchanges, self.repeats)

    def with_strict(self, strict: bool) -> Self:
        """The same states and tasks, with a client's doubted calls refused or answered."""
        if not strict:
            return replace(self, strict=None)
        refusing = copy.copy(self.environment)
        refusing.strict = True
        return replace(self, strict=refusing)

    def coverage(self, tool: str) -> Coverage:
        """That of the operation which answers a tool, in an environment that has a model."""
        return self.environment.coverage[self.catalog.operation(tool)]

    @property
    def wire(self) -> Wire:
        return self.catalog.api.wire

    @property
    def is_locked(self) -> bool:
        """Whether it was built with a lock file."""
        return any(tool.locked for tool in self.catalog.api.tools)

    @property
    def writes(self) -> Writes:
        """`inferred` if any served tool is an inferred write, and else `confirmed`."""
        coverage = self.environment.coverage
        inferred = coverage and any(coverage[tool.name].source == "inferred" for tool in self.environment.tools)
        return "inferred" if inferred else "confirmed"


class _BundleOptions(msgspec.Struct):
    version: int
    """2 if it has rules or start data, so that a reapipe which knows of neither refuses it."""
    rules: bool = False
    name: str = ""
    writes: Writes = "confirmed"
    max_state_bytes: int | None = None
    start_data: bool = False


def authenticate(
    capture: Evidence,
    manifest: Evidence,
    state: Evidence | None = None,
    *,
    name: str | None = None,
    writes: Writes = "confirmed",
    replay_only: bool = False,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    max_state_bytes: int | None = None,
    unavailable: Refusal | None = None,
    rules: "RulesFile | None" = None,
) -> Served:
    """Load Evidence, or refuse it if it is not of one capture. With no state, or too large a one, tools replay.

    `unavailable` is the reason why there is no state, where the caller knows it.
    """
    _check_lineage(manifest, "manifest", capture)
    recording, routes = capture.result_as(Capture), manifest.result_as(Manifest)
    api = Api.of(routes, recording.records)
    for tools, records in ((api.tools, api.calls), (api.operations, api.plain), (api.former, api.exchanges)):
        if {ordinal for tool in tools for ordinal in tool.records} - {record.ordinal for record in records}:
            raise _mismatch(f"The manifest {manifest.id} cites records that the capture does not hold.")

    def served(environment: Environment, report: dict[str, Json], api: Api = api) -> Served:
        catalog = Catalog(environment, api, include=include, exclude=exclude, evidence_id=capture.id)
        redirects = Redirects(api.plain, routes.origin)
        label = name or routes.name or "environment"
        return Served(
            label,
            environment,
            catalog,
            report,
            routes.origin,
            redirects,
            recording.sha256,
            repeats=recording.repeats,
            anonymised=recording.anonymised,
        )

    if replay_only:
        return served(Environment(api.operations, api.plain), {"served": False, "reason": "replay-only"})
    if state is not None or rules:
        if state is not None:
            _check_lineage(state, "state", capture, manifest)
        learned = Learned(api, _model(state, routes), state.id) if state else Learned(api, None, manifest.id)
        environment, whole = engine_of(learned, rules, writes)
        try:
            limit = max_state_bytes or MAX_STATE_BYTES
            size = _checked_size(environment, environment.initial, limit)
            loaded = served(environment, {"served": True, "evidence_id": learned.state_id}, whole)
            return replace(loaded, state_bytes=size, max_state_bytes=limit, rules=rules, learned=learned)
        except Refusal as refusal:
            if refusal.code != "resource_constraint":
                raise
            unavailable = refusal
    unavailable = unavailable or Refusal("state", "unsupported_target", "No state was learned from the capture.")
    report = {"served": False, "reason": "unavailable", "code": unavailable.code, "message": unavailable.cause}
    return served(Environment(api.operations, api.plain), report)


def engine_of(learned: Learned, rules: "RulesFile | None", writes: Writes) -> tuple[Environment, Api]:
    """The engine of a learned model under any rules, and the API with the routes that those add."""
    api, model, state_id = learned
    if rules is None:
        return Environment(api.operations, api.plain, model, state_id=state_id, writes=writes), api
    from reapipe.rules.applying import with_rules

    return with_rules(rules, api, model, state_id=state_id, writes=writes)


def load_bundle(
    directory: str | os.PathLike[str],
    *,
    name: str | None = None,
    writes: Writes | None = None,
    replay_only: bool = False,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    max_state_bytes: int | None = None,
    anonymise: bool = False,
    allow_rules: bool = False,
    ui: bool = False,
) -> Served:
    """Load a bundle, or its `envs/<name>` folder. `name`, `writes` and `max_state_bytes` override its own.

    `anonymise` refuses one that was built without it. One that has rules is refused without `allow_rules`.
    `ui` loads its web interface too.
    """
    folder = environment_folder(Path(directory))
    options = _read_options(folder / "options.json")
    has_state = not replay_only and (folder / "state.json").exists()
    served = authenticate(
        capture := read_evidence(folder / "evidence.json"),
        read_evidence(folder / "manifest.json"),
        read_evidence(folder / "state.json") if has_state else None,
        name=name or options.name,
        writes=writes or options.writes,
        replay_only=replay_only,
        include=include,
        exclude=exclude,
        max_state_bytes=max_state_bytes or options.max_state_bytes,
        rules=_allowed_rules(folder / RULES_FILE, allow_rules) if options.rules and not replay_only else None,
    )
    if anonymise and not served.anonymised:
        cause = f"The bundle {directory} was built without --anonymise."
        raise Refusal("authenticate", "invalid_request", cause, "Build it again from its capture.")
    if ui:
        served = replace(served, interface=_interface(folder, capture))
    has_start = options.start_data and not replay_only
    return with_start(served, read_evidence(folder / "start.json")) if has_start else served


def with_start(served: Served, start: Evidence) -> Served:
    """The environment, beginning in the state that `start` Evidence holds."""
    if start.operation != "start" or served.state.get("evidence_id") not in start.parents:
        raise _mismatch(f"{start.id} is not start data for the state that is served.")
    return served.starting_from(start.result_as(StartData))


def _interface(folder: Path, capture: Evidence) -> Interface:
    if not (folder / EVIDENCE_FILE).exists():
        raise Refusal("authenticate", "invalid_request", "The bundle has no web interface.", "Build it with --ui.")
    evidence = read_evidence(folder / EVIDENCE_FILE)
    if evidence.operation != "ui" or capture.id not in evidence.parents:
        raise _mismatch(f"{evidence.id} is not the web interface of the capture that is served.")
    try:
        return Interface.of(evidence, lambda path: (folder / path).read_bytes())
    except OSError as error:
        raise _mismatch(f"Cannot read {error.filename}: {error.strerror}.") from error


def _allowed_rules(path: Path, is_allowed: bool) -> "RulesFile":
    from reapipe.rules.files import RulesFile

    if not (is_allowed or os.environ.get("REAPIPE_ALLOW_RULES") == "1"):
        cause = f"The bundle has rules, and loading it would run {path} with all your rights."
        advice = "If you trust that file, pass --allow-rules (allow_rules=True in Python) or set REAPIPE_ALLOW_RULES=1."
        raise Refusal("authenticate", "invalid_request", cause, advice)
    return RulesFile.read(path)


def _check_lineage(evidence: Evidence, operation: str, capture: Evidence, *others: Evidence) -> None:
    for given, wanted in ((capture, "inspect"), (evidence, operation)):
        if given.operation != wanted:
            raise _mismatch(f"{given.id} is {given.operation!r} Evidence, where {wanted!r} Evidence is needed.")
    parents = tuple(parent.id for parent in (capture, *others))
    if evidence.parents != parents:
        raise _mismatch(f"The {operation} was made from {' and '.join(evidence.parents)}, not {' and '.join(parents)}.")


def _model(state: Evidence, manifest: Manifest) -> Model:
    if tuple(state.parameters.get("template_rules", ())) != manifest.template_rules:
        raise _mismatch("The state was learned under other template rules than the manifest's.")
    model = state.result_as(Model)
    if {entry.tool for entry in model.coverage} != {tool.name for tool in manifest.operations or manifest.tools}:
        raise _mismatch("The state and the manifest name different tools.")
    return model


def _checked_size(environment: Environment, state: State, limit: int) -> int:
    """Refuse a state so large that `data/add` would not take back what `data/get` gives."""
    if (size := len(jsontext.dumps(environment.documents.dump(state)))) > limit:
        cause = f"The state takes {size} bytes, and the limit is {limit}. --max-state-bytes raises it."
        raise Refusal("authenticate", "resource_constraint", cause)
    return size


def environment_folder(directory: Path) -> Path:
    if (directory / "options.json").is_file():
        return directory
    folders = sorted(options.parent for options in directory.glob("envs/*/options.json"))
    if len(folders) > 1:
        cause = f"{directory} holds {len(folders)} environments."
        raise Refusal("authenticate", "invalid_request", cause, f"Name one, such as {folders[0]}.")
    if not folders:
        advice = "Give a HAR, or a folder that `reapipe build` wrote."
        raise Refusal("authenticate", "invalid_request", f"{directory} is not a bundle.", advice)
    return folders[0]


def _read_options(path: Path) -> _BundleOptions:
    try:
        options = msgspec.json.decode(textfile.decode(path.read_bytes()), type=_BundleOptions)
    except (OSError, ValueError, msgspec.DecodeError) as error:
        raise Refusal("authenticate", "invalid_request", f"Cannot read {path}: {error}.", "Build again.") from error
    if options.version not in (1, 2):
        cause = f"{path} has version {options.version}, and this reapipe reads versions 1 and 2."
        raise Refusal("authenticate", "unsupported_target", cause, "Build again.")
    return options


def _mismatch(cause: str) -> Refusal:
    return Refusal("authenticate", "invalid_request", cause, _REBUILD)
