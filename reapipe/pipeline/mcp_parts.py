"""What the tools of `reapipe mcp` are made of.

Each tool is a class. Its docstring is the description, its fields are the arguments, and `run` does the work.
"""

import asyncio
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal

from pydantic import AfterValidator, Field

from reapipe.episodes.loading import Served
from reapipe.jsontext import Json
from reapipe.pipeline.cache import Cache, evidence_location
from reapipe.pipeline.job import Job
from reapipe.pipeline.recipe import Recipe
from reapipe.pipeline.sources import served_by
from reapipe.record.parts import Part
from reapipe.refusal import Refusal

_ONE_AT_A_TIME = threading.Lock()


def _absolute(path: Path) -> Path:
    """Refuse a relative path, since the client chooses our working folder."""
    if not path.is_absolute():
        raise ValueError("the path must be absolute")
    return path


AbsolutePath = Annotated[Path, AfterValidator(_absolute), Field(description="An absolute path.")]
Writes = Annotated[
    Literal["confirmed", "inferred"], Field(description="`inferred` adds writes that no later read confirmed.")
]
Anonymise = Annotated[bool, Field(description="Give people's names, e-mail addresses and phone numbers stand-ins.")]


class Retained(Part):
    """Capture Evidence that an earlier call gave the id of."""

    kind: Literal["retained-evidence"]
    evidence_id: Annotated[str, Field(pattern=r"^ev_[0-9a-f]{64}$")]

    def file(self, cache: Cache) -> Path:
        if (path := cache.root / evidence_location(self.evidence_id)).is_file():
            return path
        cause = f"No Evidence is retained as {self.evidence_id}."
        raise Refusal("inspect", "invalid_request", cause, "Inspect or record the capture first.")


class OnDisk(Part):
    """A file of capture Evidence, or a HAR."""

    kind: Literal["evidence-file"]
    path: AbsolutePath

    def file(self, cache: Cache) -> Path:
        return self.path


Source = Annotated[Retained | OnDisk, Field(discriminator="kind")]


class BuilderTool(Part):
    tool_name: ClassVar[str]
    hints: ClassVar[dict[str, bool]] = {"readOnlyHint": True, "openWorldHint": False}

    async def call(self, cache: Cache) -> Json:
        return await run_alone(self.run, cache)

    def run(self, cache: Cache) -> Json:
        raise NotImplementedError


class CopyTool(BuilderTool):
    """A tool that works on a capture's copy, under whatever files correct it."""

    source: Source
    writes: Writes = "confirmed"
    schema_path: Annotated[AbsolutePath | None, Field(description="A TOML file that corrects the tables.")] = None
    rules_path: Annotated[AbsolutePath | None, Field(description="A Python file of rules, which is run.")] = None
    openapi_path: Annotated[AbsolutePath | None, Field(description="The application's OpenAPI document.")] = None

    def recipe(self, cache: Cache, **options: Any) -> Recipe:
        files: dict[str, Any] = {"schema": self.schema_path, "rules": self.rules_path, "openapi": self.openapi_path}
        return Recipe(captures=(self.source.file(cache),), writes=self.writes, **files | options)

    def served(self, cache: Cache) -> Served:
        return served_by(Job(self.recipe(cache), cache))


async def run_alone(work: Callable[..., Json], *arguments: Any) -> Json:
    """Run stages off the event loop, so that the server stays responsive, but never two builds at once."""

    def alone() -> Json:
        with _ONE_AT_A_TIME:
            return work(*arguments)

    return await asyncio.to_thread(alone)
