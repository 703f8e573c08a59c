"""Add to a manifest what the application's document says, and note where the recording says otherwise."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from pathlib import Path

from msgspec.structs import replace

from reapipe.capture.document import Capture, Notice
from reapipe.manifest.api import Api
from reapipe.manifest.document import Manifest
from reapipe.mistakes import Mistake, located
from reapipe.model.conformance import Conformance, Disagreement, Unrecorded
from reapipe.model.members import Member
from reapipe.model.routing import path_for
from reapipe.model.tools import Tool
from reapipe.openapi.declarations import declarations, unchanged_places
from reapipe.openapi.document import Document
from reapipe.openapi.operations import METHODS, operations_of
from reapipe.openapi.routes import Route, Routes, has_span, hides_word
from reapipe.openapi.samples import Sample, samples_of

_SUMMARY_CHARACTERS = 100
_MOST_FAULTS = 3
_UNSENT_BYTES = 400_000
"""The room that all tools share for members which no call sent, so that their list stays within its limit."""


class Reading:
    """A document, laid over a capture."""

    def __init__(self, file: Path, capture: Capture) -> None:
        self._file, self._capture, self._document = file, capture, Document(file)
        paths = {record.request.path for record in capture.records}
        self.routes = Routes.placed(list(operations_of(self._document)), paths)

    def added_to(self, manifest: Manifest) -> Manifest:
        """The manifest with each tool's description and members, and with how the recording stands to the document."""
        api = Api.of(manifest, self._capture.records)
        samples = samples_of(api)
        routes = {tool.name: self._routes_of(tool, samples[tool.name]) for tool in manifest.tools}
        if not any(routes.values()):
            with located("manifest", self._file):
                raise Mistake(("paths",), self._misfit(manifest.tools[0]))
        procedures = Counter(route for tool in manifest.tools if tool.procedure for route in routes[tool.name])
        tools, disagreements = [], list[Disagreement]()
        for tool in manifest.tools:
            own, calls = routes[tool.name], samples[tool.name]
            if not own:
                disagreements += _undocumented(tool, calls)
            elif len(own) == 1 and procedures[own[0]] <= 1:  # What is said of a shared URL is said of no one tool.
                declared, found = declarations(self._document, own[0], tool, calls, _UNSENT_BYTES // len(routes))
                description = tool.description or own[0].operation.description() or None
                tool = replace(tool, description=description, declared=declared)
                disagreements += found
            tools.append(tool)
        disagreements.sort(key=lambda each: each.kind == "route")
        recorded = {route for own in routes.values() for route in own}
        unrecorded = tuple(map(_unrecorded, _nearest_first(self.routes.all, recorded)))
        by_name = {tool.name: _for_the_model(tool, samples[tool.name]) for tool in tools}
        return replace(
            manifest,
            tools=tuple(tools),
            operations=tuple(replace(each, declared=by_name.get(each.name, {})) for each in manifest.operations),
            warnings=(*manifest.warnings, *self._warnings()),
            openapi=Conformance(len(self.routes.all), unrecorded, tuple(disagreements)),
        )

    def _routes_of(self, tool: Tool, samples: Sequence[Sample]) -> list[Route]:
        """Those that a tool's calls took: as they travelled, or else as its dialects read them."""
        if has_span(tool.segments):
            in_one_segment = path_for(tool, {parameter.name: "0" for parameter in tool.parameters})
            if route := self.routes.find(tool.method, in_one_segment):
                return [route]
        requests = dict.fromkeys(
            tuple((record.request.method, record.request.path) for record in (sample.exchange, sample.call))
            for sample in samples
        )
        routes = (self.routes.find(*travelled) or self.routes.find(*read) for travelled, read in requests)
        return [route for route in dict.fromkeys(routes) if route and not hides_word(route, tool.segments)]

    def _misfit(self, tool: Tool) -> str:
        theirs = [f"It has {route.operation.method} {route.path}, and the" for route in self.routes.all[:1]] or ["The"]
        return f"No recorded call fits any of its operations. {theirs[0]} recording has {tool.method} {tool.template}."

    def _warnings(self) -> Iterator[Notice]:
        if faults := list(self._document.faults()):
            more = f" There are {len(faults) - _MOST_FAULTS} more." * (len(faults) > _MOST_FAULTS)
            cause = "Parts of the OpenAPI document were left out."
            yield Notice("openapi-references", f"{cause} {' '.join(faults[:_MOST_FAULTS])}{more}")


def _undocumented(tool: Tool, samples: Sequence[Sample]) -> list[Disagreement]:
    """OpenAPI has no place for a method such as REPORT, so no document lacks one."""
    if tool.method.lower() not in METHODS:
        return []
    message = f"calls {tool.method} {tool.template}, which the document lacks"
    return [Disagreement(tool.name, "route", None, s.call.ordinal, message) for s in samples if s.succeeded][:1]


def _nearest_first(routes: Sequence[Route], recorded: Collection[Route]) -> list[Route]:
    """Those that were not recorded, beginning with the ones that add least to a path that was."""
    known = {tuple(route.segments[:end]) for route in recorded for end in range(len(route.segments) + 1)}

    def added(route: Route) -> int:
        return sum(tuple(route.segments[: end + 1]) not in known for end in range(len(route.segments)))

    return sorted((route for route in routes if route not in recorded), key=added)


def _unrecorded(route: Route) -> Unrecorded:
    return Unrecorded(route.operation.method, route.path, route.operation.description(_SUMMARY_CHARACTERS))


def _for_the_model(tool: Tool, samples: Sequence[Sample]) -> dict[str, Member]:
    """The members that reach the model as the tool takes them, whatever conventions lie between."""
    places = unchanged_places([(sample.call.request, sample.plain.request) for sample in samples])
    return {pointer: member for pointer, member in tool.declared.items() if pointer.startswith(places)}
