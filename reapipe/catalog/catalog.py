"""The tools of one environment."""

import copy
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from fnmatch import fnmatchcase
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from reapipe.catalog.arguments import InvalidArguments, Signature
from reapipe.catalog.descriptions import annotate, describe
from reapipe.catalog.parameters import Parameters
from reapipe.catalog.portable import encode
from reapipe.catalog.results import MAX_RESULT_BYTES, Answers, Presenter, Result, failure
from reapipe.catalog.samples import quoted
from reapipe.engine.environment import Environment, Episode
from reapipe.jsontext import Json
from reapipe.model.exchange import Request
from reapipe.model.tools import Tool
from reapipe.refusal import Refusal

MAX_CATALOG_BYTES = 1024 * 1024


class ToolSpec(Struct, frozen=True):
    """A tool as clients see it."""

    name: str
    description: str
    input_schema: dict[str, Json]
    annotations: dict[str, bool]

    def listing(self) -> dict[str, Json]:
        """Its entry in the card. MCP adds the annotations."""
        return {"name": self.name, "description": self.description, "inputSchema": self.input_schema}

    def for_openai(self) -> dict[str, Json]:
        """An item of `tools` for OpenAI's Chat Completions."""
        function = {"name": self.name, "description": self.description, "parameters": copy.deepcopy(self.input_schema)}
        return {"type": "function", "function": function}

    def for_anthropic(self) -> dict[str, Json]:
        """An item of `tools` for Anthropic's Messages."""
        return {"name": self.name, "description": self.description, "input_schema": copy.deepcopy(self.input_schema)}


class Catalog:
    """Tools hold no state: one catalog serves every episode of its environment."""

    def __init__(
        self,
        environment: Environment,
        *,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        evidence_id: str = "",
        answers: Answers = "full",
        limit: int = MAX_RESULT_BYTES,
    ) -> None:
        """Admit the tools whose names match a glob of `include` (by default, all) and none of `exclude`."""
        self.environment = environment
        self.presenter = Presenter(environment.recordings.by_ordinal, evidence_id, answers, limit)
        self._signatures: dict[str, Signature] = {}
        parameters = Parameters(environment.model.shapes if environment.model else {})
        specs = []
        for tool in _chosen(environment, include, exclude):
            records, coverage = environment.recordings.of[tool.name], environment.coverage.get(tool.name)
            learned = parameters.of(environment.operations.get(tool.name))
            signature = self._signatures[tool.name] = Signature(tool, records, environment.members(tool.name), learned)
            description = describe(tool, records, coverage)
            specs.append(ToolSpec(tool.name, description, signature.schema(), annotate(tool, coverage)))
        self.tools = tuple(specs)
        size = len(encode([spec.listing() | {"annotations": spec.annotations} for spec in specs]))
        if size > MAX_CATALOG_BYTES:
            cause = f"The list of {len(specs)} tools takes {size} bytes, and the limit is {MAX_CATALOG_BYTES}."
            raise Refusal("authenticate", "resource_constraint", cause, "Choose fewer with --include or --exclude.")

    def __contains__(self, name: str) -> bool:
        return name in self._signatures

    def presented(self, *, answers: Answers = "full", limit: int = MAX_RESULT_BYTES) -> Self:
        """The same tools, with their results shown another way."""
        catalog = copy.copy(self)
        catalog.presenter = replace(self.presenter, answers=answers, limit=limit)
        return catalog

    def call(self, episode: Episode, name: str, arguments: Mapping[str, Json] | None = None) -> Result:
        """Check a call against its tool's schema, and answer it in this episode."""
        if (signature := self._signatures.get(name)) is None:
            return failure("unknown-tool", self._absence(name))
        arguments = arguments or {}
        pointer = arguments.get(signature.select)
        try:
            if pointer is not None and not (isinstance(pointer, str) and pointer[:1] in ("", "/")):
                raise InvalidArguments(f'{signature.select} takes a JSON pointer, such as "/0/name".')
            request, match = signature.request(arguments)
        except InvalidArguments as error:
            return failure("invalid-arguments", str(error))
        return self.presenter.result(request, episode.call(request, match), signature.select, pointer or "")

    def arguments(self, request: Request) -> tuple[str, dict[str, Json]] | None:
        """The tool call that makes this request, or None when no tool of this catalog has its route."""
        match = self.environment.router.match(request)
        if match is None or match.tool.name not in self._signatures:
            return None
        return match.tool.name, self._signatures[match.tool.name].arguments(request, match.path)

    def _absence(self, name: str) -> str:
        coverage = self.environment.coverage.get(name)
        if coverage and coverage.source in ("withheld", "inferred"):
            return f"{name} is not served, because the capture does not confirm what it writes."
        nearest = get_close_matches(name[:100], self._signatures, 3)
        return f"There is no tool {quoted(name)}." + (f" The nearest are: {', '.join(nearest)}." if nearest else "")


def _chosen(environment: Environment, include: Sequence[str], exclude: Sequence[str]) -> list[Tool]:
    def matches(name: str, patterns: Sequence[str]) -> bool:
        return any(fnmatchcase(name, pattern) for pattern in patterns)

    known = environment.recordings.of
    for pattern in (*include, *exclude):
        if not any(fnmatchcase(name, pattern) for name in known):
            nearest = get_close_matches(pattern, known, 1)
            advice = f"Did you mean {nearest[0]}?" if nearest else "Patterns are globs over names, such as 'get_*'."
            raise Refusal("authenticate", "invalid_request", f"No tool matches {pattern!r}.", advice)
    tools = [t for t in environment.tools if matches(t.name, include or ["*"]) and not matches(t.name, exclude)]
    if not tools and (include or exclude):
        raise Refusal("authenticate", "invalid_request", "--include and --exclude leave no tool that is served.")
    return tools
