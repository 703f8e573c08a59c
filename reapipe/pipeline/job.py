"""Run the stages for one recipe, skipping each whose result the cache already holds."""

from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, ClassVar

import msgspec

from reapipe.jsontext import Json
from reapipe.mistakes import reading
from reapipe.pipeline.cache import Cache, Entry, key_location
from reapipe.pipeline.context import Product
from reapipe.pipeline.crashes import as_refusals, is_debugging
from reapipe.pipeline.digests import digest
from reapipe.pipeline.recipe import Recipe, choose_name
from reapipe.pipeline.stages import STAGES, wanted
from reapipe.refusal import Refusal

if TYPE_CHECKING:
    from reapipe.episodes.loading import Served
    from reapipe.evidence import Evidence
    from reapipe.model.program import Model
    from reapipe.rules.files import RulesFile

Inputs = dict[str, Json]

_encode = msgspec.json.Encoder(order="deterministic").encode


class Job:
    """Finds or makes each stage's result for one recipe. `on_run` hears of each stage that is about to run."""

    _working: ClassVar["Job | None"] = None
    """The one job that keeps its Evidence in memory, so that hundreds of captures need no more than one does."""

    def __init__(self, recipe: Recipe, cache: Cache, on_run: Callable[[str], None] | None = None) -> None:
        self.recipe, self.cache, self.on_run = recipe, cache, on_run
        self.entries: dict[str, Entry] = {}
        self.inputs: dict[str, Inputs] = {}
        self.keys: dict[str, str] = {}
        self.ran: list[str] = []
        self.lock_changes: dict[str, Json] | None = None
        """What a build did to the lock file."""
        self._products: dict[str, Product] = {}
        self._served: Served | None = None

    @cached_property
    def name(self) -> str:
        return choose_name(self.recipe, self.ensure("manifest").facts["name"])

    @cached_property
    def lock(self) -> bytes:
        """The lock file's content. It is read once, since a build replaces it while other tasks may be running."""
        return self.read_lock()

    def read_lock(self) -> bytes:
        if (file := self.recipe.lock) is None:
            return b""
        with reading("manifest", file):
            return file.read_bytes() if file.exists() else b""

    def relock(self, content: bytes) -> None:
        """Go on with another lock, and forget what was made with this one."""
        self.lock, self._served = content, None
        for stage in STAGES.keys() - {"inspect"}:
            for known in (self.entries, self.inputs, self.keys, self._products):
                known.pop(stage, None)

    def find(self, stage: str) -> Entry | None:
        """The stage's entry, if it and all before it are done. Opens no Evidence."""
        if stage not in self.entries and all(map(self.find, self._needs(stage))):
            entry = self.cache.load(self.location(stage), Entry)
            if entry and "unavailable" in entry.facts and is_debugging():
                return None  # Only running it again shows the traceback.
            if entry and self._same_attachments(stage, entry) and self.cache.holds(entry.location, entry.digest):
                self.entries[stage] = entry
        return self.entries.get(stage)

    def ensure(self, stage: str) -> Entry:
        """The stage's entry, after running whatever it takes."""
        if stage not in self.entries:
            for need in self._needs(stage):
                self.ensure(need)
            if not self.find(stage):
                self.run(stage)
        return self.entries[stage]

    def run(self, stage: str) -> Product:
        """Run a stage, whatever the cache holds."""
        for need in self._needs(stage):
            self.ensure(need)
        location = self.location(stage)
        if self.on_run:
            self.on_run(stage)
        self._keep_in_memory()
        with as_refusals(stage):
            product = STAGES[stage].make(self)
            attachments = self._list_attachments(stage)
        if self._read_inputs(stage) != self.inputs[stage]:
            raise Refusal(stage, "invalid_request", "A file changed while it was being read.", "Build again.")
        content = product.evidence.bytes
        files = {path: digest(file) for path, file in product.files.items()}
        entry = Entry(product.evidence.id, digest(content), product.facts, files, attachments)
        self.entries[stage], self._products[stage] = entry, product
        self.ran += [stage] * (stage not in self.ran)
        self.cache.write(entry.location, content)
        for path, location_of_file in self.file_locations(stage).items():
            if not self.cache.holds(location_of_file, files[path]):
                self.cache.write(location_of_file, product.files[path])
        self.cache.store(location, entry)
        return product

    def evidence(self, stage: str) -> "Evidence":
        """What the stage made."""
        from reapipe.evidence import read_evidence

        entry = self.ensure(stage)
        self._keep_in_memory()
        if stage not in self._products:
            try:
                self._products[stage] = Product(read_evidence(self.cache.root / entry.location))
            except (Refusal, OSError):  # It was pruned meanwhile, or could never be stored.
                self.run(stage)
        return self._products[stage].evidence

    def files(self, stage: str) -> dict[str, bytes]:
        """The files that the stage made beside its Evidence."""
        entry = self.ensure(stage)
        if (product := self._products.get(stage)) and product.files:
            return product.files
        files = {}
        for path, location in self.file_locations(stage).items():
            if (content := self.cache.read(location, entry.files[path])) is None:
                return self.run(stage).files
            files[path] = content
        return files

    def state(self) -> "Evidence | None":
        """The state Evidence, unless nothing could be learned."""
        return None if self._unavailable() else self.evidence("state")

    def start(self) -> "Evidence | None":
        """The start Evidence, if the recipe has start data or grows."""
        return self.evidence("start") if STAGES["start"].is_wanted(self.recipe) else None

    def model(self) -> "Model":
        """What was learned, or a refusal that says why nothing was."""
        from reapipe.model.program import Model

        if refusal := self._unavailable():
            raise refusal
        return self.evidence("state").result_as(Model)

    def served(self) -> "Served":
        """The environment as its bundle will serve it."""
        self._keep_in_memory()
        self._served = self._served or self.authenticate(self.name)
        return self._served

    def authenticate(
        self, name: str, *, replay_only: bool = False, include: Sequence[str] = (), exclude: Sequence[str] = ()
    ) -> "Served":
        """Load the environment from its Evidence, under this name and with this choice of tools."""
        from reapipe.episodes.loading import with_start

        start = None if replay_only else self.start()
        served = self.as_recorded(name, replay_only=replay_only, include=include, exclude=exclude)
        return with_start(served, start) if start else served

    def as_recorded(
        self, name: str, *, replay_only: bool = False, include: Sequence[str] = (), exclude: Sequence[str] = ()
    ) -> "Served":
        """As `authenticate`, but without any start data."""
        from reapipe.episodes.loading import authenticate

        pair = self.evidence("inspect"), self.evidence("manifest")
        with as_refusals("authenticate"):
            return authenticate(
                *pair,
                None if replay_only else self.state(),
                name=name,
                writes=self.recipe.writes,
                max_state_bytes=self.recipe.max_state_bytes,
                replay_only=replay_only,
                include=include,
                exclude=exclude,
                unavailable=None if replay_only else self._unavailable(),
                rules=self._rules(),
            )

    def location(self, stage: str) -> str:
        """Where the cache keeps the stage's entry. The name is a hash of all its inputs."""
        if stage not in self.keys:
            self.inputs[stage] = self._read_inputs(stage)
            self.keys[stage] = digest(stage.encode() + _encode(self.inputs[stage]))
        return key_location(self.keys[stage])

    def file_locations(self, stage: str) -> dict[str, str]:
        """Where the cache keeps each of the stage's files. A copy of some Evidence is that Evidence."""
        evidence = {entry.digest: entry.location for entry in self.entries.values()}
        return {path: evidence.get(hashed, f"files/{hashed}") for path, hashed in self.entries[stage].files.items()}

    def _rules(self) -> "RulesFile | None":
        if self.recipe.rules is None:
            return None
        from reapipe.rules.files import RulesFile

        return RulesFile.read(self.recipe.rules)

    def _needs(self, stage: str) -> list[str]:
        return wanted(STAGES[stage].needs, self.recipe)

    def _unavailable(self) -> Refusal | None:
        cause = self.ensure("state").facts.get("unavailable")
        return Refusal("state", "unsupported_target", cause) if cause else None

    def _read_inputs(self, stage: str) -> Inputs:
        parents = {need: self.entries[need].id for need in self._needs(stage)}
        options = {option: self._option(stage, option) for option in STAGES[stage].options}
        return {"reapipe": self.cache.source, "parents": parents, **options}

    def _option(self, stage: str, option: str) -> Json:
        value: Json = self.name if option == "name" else getattr(self.recipe, option)
        if option == "start_data" and value and value.is_dir():
            from reapipe.start_data.files import table_files

            return [self._file(stage, path, named=True) for path in table_files(value)]
        if option == "lock":
            return value and digest(self.lock)
        if isinstance(value, Path):
            return self._file(stage, value, named=option in ("package", "rules"))
        if option in ("captures", "probes"):
            return [self._file(stage, path, named=option == "probes") for path in value]
        return value

    def _file(self, stage: str, path: Path, *, named: bool) -> str:
        """What identifies a file: its content, and its name too where that shows in the stage's result."""
        try:
            return self.cache.digests.of(path) + (f" {path.name!a}" if named else "")
        except OSError as error:
            cause = f"Cannot read {path}: {error.strerror}."
            raise Refusal(stage, "invalid_request", cause, "Check the path.") from error

    def _list_attachments(self, stage: str) -> tuple[dict[str, str | None], ...]:
        """For each recording that the stage reads, the hashes of the body files that it refers to."""
        from reapipe.pipeline.recordings import attachment_names

        return tuple(
            {name: self.cache.digests.or_none(recording.parent / name) for name in attachment_names(recording)}
            for recording in STAGES[stage].recordings(self.recipe)
        )

    def _same_attachments(self, stage: str, entry: Entry) -> bool:
        """Whether the body files are as they were when the entry was made."""
        if entry.facts.get("attachments_missing"):
            with as_refusals(stage):
                return entry.attachments == self._list_attachments(stage)
        return all(
            self.cache.digests.or_none(recording.parent / name) == hashed
            for recording, attached in zip(STAGES[stage].recordings(self.recipe), entry.attachments, strict=True)
            for name, hashed in attached.items()
        )

    def _keep_in_memory(self) -> None:
        """Make this the job whose Evidence stays in memory, and free that of the one before."""
        previous, Job._working = Job._working, self
        if previous not in (None, self):
            previous._products, previous._served = {}, None
