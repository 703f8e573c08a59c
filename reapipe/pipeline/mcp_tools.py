"""The tools of `reapipe mcp`, with which an agent records, inspects, reads coverage, compares and exports."""

import os
import tempfile
from collections import Counter
from pathlib import Path
from typing import Annotated, ClassVar

from pydantic import Field

from reapipe import jsontext
from reapipe.compare import compare
from reapipe.jsontext import Json
from reapipe.pipeline.build_report import build
from reapipe.pipeline.cache import Cache
from reapipe.pipeline.context import capture_of
from reapipe.pipeline.coverage import coverage_of
from reapipe.pipeline.job import Job
from reapipe.pipeline.mcp_correcting import CORRECTING
from reapipe.pipeline.mcp_parts import AbsolutePath, Anonymise, BuilderTool, CopyTool, Retained, Source, run_alone
from reapipe.pipeline.recipe import Recipe, check_name
from reapipe.pipeline.recording_report import recording_report
from reapipe.pipeline.recordings import read_recording
from reapipe.pipeline.sources import served_by
from reapipe.record.recording import Recording, open_recording
from reapipe.record.redaction import Redactor
from reapipe.record.scenario import Scenario
from reapipe.refusal import Refusal


class Inspect(BuilderTool):
    """Read a HAR, replace its secrets, and retain it. Gives the evidence_id that the other tools take."""

    tool_name = "inspect_web_network_capture"

    capture_path: AbsolutePath
    secret: Annotated[tuple[str, ...], Field(description="Names of members or parameters that are secrets.")] = ()
    not_secret: Annotated[tuple[str, ...], Field(description="Names of members or parameters that are not.")] = ()
    anonymise: Anonymise = False

    def run(self, cache: Cache) -> Json:
        recipe = Recipe(
            captures=(self.capture_path,), secret=self.secret, not_secret=self.not_secret, anonymise=self.anonymise
        )
        job = Job(recipe, cache)
        capture = capture_of(job)
        if not (cache.root / job.entries["inspect"].location).is_file():
            cause = f"Cannot write to the cache {cache.root}, so nothing can be retained."
            raise Refusal("inspect", "resource_constraint", cause, "Make room there, or choose another with --cache.")
        return {
            "evidence_id": job.entries["inspect"].id,
            "records": len(capture.records),
            "origins": dict(Counter(record.origin for record in capture.records).most_common()),
            "skipped": capture.skipped,
            "warnings": jsontext.to_builtins(capture.warnings),
        }


class Record(BuilderTool):
    """Carry out a scenario in a new browser against a running application, and retain the recording.

    Gives its evidence_id and its coverage, whose hints say what to record next. Writes in the scenario change the
    application's data. List each collection first, make each write twice, and read back after each. A step's `save`
    names parts of its answer, which later steps write as ${name}. A failed step still retains what was recorded.
    """

    tool_name = "capture_browser_scenario"
    hints: ClassVar = {"readOnlyHint": False, "destructiveHint": True, "openWorldHint": True}

    scenario: Scenario
    output_path: Annotated[AbsolutePath | None, Field(description="A new file, if the HAR is wanted too.")] = None

    async def call(self, cache: Cache) -> Json:
        from reapipe.record.browser import find_chromium
        from reapipe.record.playback import play

        scenario = self.scenario
        executable = find_chromium(scenario.browser.executable_path)
        redactor, limit = Redactor(scenario.secret_values().values()), scenario.capture.limits.max_network_body_bytes
        with tempfile.TemporaryDirectory() as scratch:
            har = self.output_path or Path(scratch, "recording.har")
            with open_recording(har, redactor, max_body_bytes=limit) as recording:
                try:
                    await play(scenario, recording, executable, announce=lambda step: None)
                except Refusal as failure:
                    if not recording.entries:
                        raise
                    retained = await run_alone(_retain, recording, cache)
                    advice = f"What was recorded so far is retained as {retained['evidence_id']}."
                    raise Refusal(failure.stage, failure.code, failure.cause, advice) from None
            return await run_alone(_retain, recording, cache) | {"path": self.output_path and str(har)}


class ReadCoverage(CopyTool):
    """Say how many of a capture's calls its copy reproduces, how each tool is served, and what to record next."""

    tool_name = "read_environment_coverage"

    def run(self, cache: Cache) -> Json:
        return coverage_of(Job(self.recipe(cache), cache))


class Compare(CopyTool):
    """Measure how closely a capture's environment answers as the application did. Sends nothing over the network.

    Each probe is a recording of other calls, begun from the same data as the capture.
    """

    tool_name = "compare_environment"

    probes: Annotated[list[Source], Field(min_length=1)]
    show: Annotated[int, Field(ge=0, description="How many of each probe's differing steps to give.")] = 10

    def run(self, cache: Cache) -> Json:
        recipe = self.recipe(cache)
        probes = {f"probe {n}": read_recording(probe.file(cache), recipe) for n, probe in enumerate(self.probes, 1)}
        report = jsontext.to_builtins(compare(served_by(Job(recipe, cache)), probes))
        for probe in report["probes"]:
            probe["steps"] = [step for step in probe["steps"] if step["differences"]][: self.show]
        return report


class Export(CopyTool):
    """Build a capture's environment into a bundle, a folder that `reapipe serve` and `agent-env run` take."""

    tool_name = "export_environment_bundle"
    hints: ClassVar = {"readOnlyHint": False, "destructiveHint": False, "openWorldHint": False}

    output_directory: Annotated[
        AbsolutePath, Field(description="An absolute path that is new, in a folder that exists.")
    ]
    name: Annotated[str | None, Field(description="Needed for retained Evidence of a loopback or IP origin.")] = None
    template_rules: Annotated[tuple[str, ...] | None, Field(description="Rules for path parameters. Default: all.")] = (
        None
    )
    package_tarball: Annotated[AbsolutePath | None, Field(description="The reapipe package for the image.")] = None
    anonymise: Anonymise = False
    lock_path: Annotated[AbsolutePath | None, Field(description="A file that keeps names. It is written.")] = None
    start_data_path: Annotated[AbsolutePath | None, Field(description="A state document, or a folder of tables.")] = (
        None
    )
    grow: Annotated[int | None, Field(ge=1, description="How many rows to grow the start state to.")] = None
    dry_run: Annotated[bool, Field(description="Run every stage and report, but write nothing.")] = False

    def run(self, cache: Cache) -> Json:
        folder = self.output_directory
        if os.path.lexists(folder):
            raise Refusal(self.tool_name, "invalid_request", f"{folder} already exists.", "Name a new folder.")
        if not folder.parent.is_dir():
            raise Refusal(self.tool_name, "invalid_request", f"{folder.parent} is not a folder.", "Create it first.")
        recipe = self.recipe(
            cache,
            lock=self.lock_path,
            start_data=self.start_data_path,
            grow=self.grow,
            name=None if self.name is None else check_name(self.name),
            out=folder,
            template_rules=self.template_rules,
            package=self.package_tarball,
            anonymise=self.anonymise,
        )
        job = Job(recipe, Cache(cache.root, read_only=self.dry_run))
        if isinstance(self.source, Retained) and not (recipe.name or job.ensure("manifest").facts["name"]):
            cause = "The origin is a loopback name or an IP address, and there is no file to take a name from."
            raise Refusal(self.tool_name, "invalid_request", cause, "Give `name`.")
        return build(job, user_owned=True)


TOOLS = {tool.tool_name: tool for tool in (Record, Inspect, ReadCoverage, *CORRECTING, Compare, Export)}


def _retain(recording: Recording, cache: Cache) -> dict[str, Json]:
    report = recording_report(recording, cache)
    return report | {"evidence_id": Inspect(capture_path=recording.path).run(cache)["evidence_id"]}
