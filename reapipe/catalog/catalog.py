"""The tools of one environment."""

import copy
from collections.abc import Iterator, Mapping, Sequence
from difflib import get_close_matches
from functools import lru_cache, partial
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from reapipe.catalog.admission import Admission
from reapipe.catalog.arguments import InvalidArguments, Signature
from reapipe.catalog.declared import doubting, merged
from reapipe.catalog.descriptions import annotate, describe
from reapipe.catalog.findings import Findings, findings_of
from reapipe.catalog.former import FormerTools
from reapipe.catalog.parameters import Parameters
from reapipe.catalog.portable import encode
from reapipe.catalog.results import MAX_RESULT_BYTES, Answers, Presenter, Result, failure
from reapipe.catalog.samples import quoted
from reapipe.catalog.schemas import input_schema
from reapipe.engine.environment import Environment, Episode
from reapipe.engine.state import State
from reapipe.jsontext import Json
from reapipe.manifest.api import Api, targets_of
from reapipe.model.answer import Answer
from reapipe.model.coverage import Coverage
from reapipe.model.exchange import USER, Record, Request
from reapipe.model.members import Member
from reapipe.model.program import Operation
from reapipe.model.routing import Router
from reapipe.model.tools import Tool
from reapipe.refusal import Refusal
from reapipe.wire import Wire
from reapipe.wire.dialect import Send

MAX_CATALOG_BYTES = 1024 * 1024
_NARROWINGS_KEPT = 256
"""The rollouts of one task share a catalog, and so its recent results."""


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

    def for_gemini(self) -> dict[str, Json]:
        """An item of `tools` for Gemini's `generate_content`, as the google-genai SDK spells it."""
        named = {"name": self.name, "description": self.description}
        return {"function_declarations": [named | {"parameters_json_schema": copy.deepcopy(self.input_schema)}]}


class Catalog:
    """Tools hold no state: one catalog serves every episode of its environment."""

    def __init__(
        self,
        environment: Environment,
        api: Api | None = None,
        *,
        include: Sequence[str] = (),
        exclude: Sequence[str] = (),
        evidence_id: str = "",
        answers: Answers = "full",
        limit: int = MAX_RESULT_BYTES,
    ) -> None:
        """Admit the tools whose names, or former names, match a glob of `include` (if any) and none of `exclude`.

        Without an `api`, the tools are the environment's own operations.
        """
        own = environment.router.tools, environment.records
        self.environment, self.api = environment, api or Api(Wire({}), *own, *own, targets_of(environment.records))
        self.presenter = Presenter(self.api.targets, evidence_id, answers, limit)
        current = (tool for tool in self.api.tools if not tool.is_replaced)
        self._router = Router(current) if self.api.wire.conventions.dialects else environment.router
        self._uses = {tool.name: tool.uses or (tool.name,) for tool in self.api.tools}
        self._parameters = Parameters(environment.model.shapes if environment.model else {})
        self._calls = {record.ordinal: anonymous(record) for record in self.api.calls}
        self.admission = Admission(self.api, environment, self._router, include, exclude)
        self._signatures = {tool.name: self._signature_of(tool) for tool in self.admission.tools}
        self._documented = {tool.name: self._stated(tool) for tool in self.admission.tools if tool.declared}
        self.former = FormerTools(self.api, self.admission, self._signature_of)
        listed = dict.fromkeys([*self.api.former_listed, *self.admission.stand_ins])
        self._former_listed = [name for name in listed if name in self.former]
        for name in self._former_listed:
            self._uses[name] = tuple(use for tool in self.former.successors[name] for use in self._uses[tool.name])
        self.tools = specs = tuple(self._specs(all_arguments=False))
        self._narrowings = lru_cache(_NARROWINGS_KEPT)(self._narrow)
        size = len(encode([spec.listing() | {"annotations": spec.annotations} for spec in specs]))
        if size > MAX_CATALOG_BYTES:
            cause = f"The list of {len(specs)} tools takes {size} bytes, and the limit is {MAX_CATALOG_BYTES}."
            raise Refusal("authenticate", "resource_constraint", cause, "Choose fewer with --include or --exclude.")

    def __contains__(self, name: str) -> bool:
        return name in self._signatures or name in self.former

    def operation(self, tool: str) -> str:
        """The name of the model's operation that answers a tool. Of several, it is the first that writes."""
        coverage, names = self.environment.coverage, self._uses.get(tool, (tool,))
        return next((name for name in names if name in coverage and coverage[name].writes), names[0])

    def coverage(self, tool: str) -> Coverage | None:
        return self.environment.coverage.get(self.operation(tool))

    def plain_operation(self, tool: Tool) -> Operation | None:
        """The operation that answers a tool, if it sees the tool's queries and bodies as they are."""
        is_plain = self._is_plain(self._records_of(tool))
        return self.environment.operations.get(self.operation(tool.name)) if is_plain else None

    def learned_parameters(self, tool: Tool) -> list[str]:
        """The query parameters that the model reads, recorded or not."""
        return self._parameters.of(self.plain_operation(tool))

    def declared(self, tool: Tool) -> dict[str, Member]:
        """What the application's document and the user's schema say of a tool's requests."""
        return merged(tool, self.plain_operation(tool))

    def presented(
        self, *, answers: Answers = "full", limit: int = MAX_RESULT_BYTES, all_arguments: bool = False
    ) -> Self:
        """The same tools, shown another way. `all_arguments` is for a gateway that drops those it is not shown."""
        catalog = self._copy()
        if all_arguments:
            catalog.tools = tuple(self._specs(all_arguments=True))
        catalog.presenter = replace(self.presenter, answers=answers, limit=limit)
        return catalog

    def narrowed(self, names: Sequence[str]) -> "Catalog":
        """Only those of its tools that a task offers, be they called by name or by route."""
        return self._narrowings(tuple(names))

    def call(self, episode: Episode, name: str, arguments: Mapping[str, Json] | None = None) -> Result:
        """Make a request of a call's arguments, and answer it in this episode."""
        is_former = name in self.former
        if (signature := self._signatures.get(name) or (self.former.signature(name) if is_former else None)) is None:
            return failure("unknown-tool", self._absence(name))
        arguments = arguments or {}
        pointer = arguments.get(signature.select)
        try:
            if pointer is not None and not (isinstance(pointer, str) and pointer[:1] in ("", "/")):
                raise InvalidArguments(f'{signature.select} takes a JSON pointer, such as "/0/name".')
            request, match = signature.request(arguments)
        except InvalidArguments as error:
            return failure("invalid-arguments", str(error))
        before, wire = episode.state, self.api.wire
        if wire.dialects and not episode.user and wire.users:
            request = replace(request, headers=(*request.headers, (USER, wire.users[0])))
        if is_former:
            answer = self.send(episode, request, episode.call)
        elif wire.dialects and (refused := self.admission.refusal_of_call(request)):
            answer = refused
        elif wire.conventions.dialects:
            answer = episode.atomically(request, partial(self._answer, episode, episode.call))
        elif stated := self._documented.get(name):
            send = partial(episode.call, match=match)
            answer = episode.atomically(request, partial(doubting, stated, match, episode, send))
        else:
            answer = episode.call(request, None if signature.tool.is_replaced else match)
        entities = self._entities(answer, before if answer.view == "delete" else episode.state) if answer.rows else []
        return self.presenter.result(request, answer, signature.select, pointer or "", entities)

    def send(self, episode: Episode, request: Request, send_plain: Send) -> Answer:
        """Answer a request as it travels. The dialects decode it, and `send_plain` answers each admitted call."""
        wire, admission = self.api.wire, self.admission
        if not wire.dialects:
            if (refused := admission.refusal_of_operation(request, request, request)) or not self._documented:
                return refused or send_plain(request)
            return episode.atomically(request, partial(self._answer, episode, send_plain))

        def send_operation(call: Request, plain: Request) -> Answer:
            return admission.refusal_of_operation(plain, call, request) or send_plain(plain)

        def send_call(call: Request) -> Answer:
            refused = admission.refusal_of_call(call, request)
            return refused or self._answer(episode, partial(send_operation, call), call)

        return episode.atomically(request, partial(wire.transport.answer, send=send_call, episode=episode))

    def signature(self, tool: Tool) -> Signature:
        """That of any tool or former tool, be it served or not."""
        return self.former.signature(tool.name) if tool in self.api.former else self._signature_of(tool)

    def arguments(self, request: Request) -> tuple[str, dict[str, Json]] | None:
        """The tool call that makes this request, or None when no tool of this catalog has its route."""
        match = self._router.match(request)
        if match is None or match.tool.name not in self._signatures:
            return None
        return match.tool.name, self._signatures[match.tool.name].arguments(request, match.path)

    def successor(self, name: str, arguments: Mapping[str, Json]) -> tuple[str, dict[str, Json]] | None:
        """The call that takes the place of a former tool's, if there is just one."""
        return self.arguments(call) if (call := self.former.call_of(name, arguments)) else None

    def _specs(self, *, all_arguments: bool) -> Iterator[ToolSpec]:
        """A former tool is listed for callers that knew it, so it names all that they may send."""
        for signature in self._signatures.values():
            operation = self.plain_operation(signature.tool)
            findings = findings_of(operation, is_documented=bool(signature.tool.declared)) if operation else Findings()
            yield self._spec(signature, findings, all_arguments=all_arguments)
        for name in self._former_listed:
            yield self._spec(self.former.signature(name), Findings(), all_arguments=True)

    def _spec(self, signature: Signature, findings: Findings, *, all_arguments: bool) -> ToolSpec:
        tool, coverage = signature.tool, self.coverage(signature.tool.name)
        schema = input_schema(signature, coverage, findings, all_arguments=all_arguments)
        return ToolSpec(tool.name, describe(tool, coverage), schema, annotate(tool, coverage))

    def _copy(self) -> Self:
        catalog = copy.copy(self)
        catalog._narrowings = lru_cache(_NARROWINGS_KEPT)(catalog._narrow)
        return catalog

    def _narrow(self, names: Sequence[str]) -> Self:
        if not (offered := [name for name in names if name in self]):
            raise Refusal("episode", "invalid_request", f"None of the task's tools is served: {', '.join(names)}.")
        admission = Admission(self.api, self.environment, self._router, offered, self.admission.exclude, "The task")
        catalog = self._copy()
        catalog.admission, catalog.former = admission, FormerTools(self.api, admission, self._signature_of)
        catalog._signatures = {name: self._signatures[name] for name in offered if name in self._signatures}
        catalog.tools = tuple(spec for spec in self.tools if spec.name in offered)
        return catalog

    def _answer(self, episode: Episode, send_plain: Send, call: Request) -> Answer:
        """Answer a tool's call by the plain calls that the conventions make of it."""
        send = partial(self.api.wire.conventions.answer, send=send_plain, episode=episode)
        match = self._router.match(call) if self._documented else None
        if match and (declared := self._documented.get(match.tool.name)):
            return doubting(declared, match, episode, send, call)
        return send(call)

    def _stated(self, tool: Tool) -> dict[str, Member]:
        """The document's members, as the user's schema has corrected them."""
        return {at: member for at, member in self.declared(tool).items() if at in tool.declared}

    def _records_of(self, tool: Tool) -> list[Record]:
        return [self._calls[ordinal] for ordinal in tool.records]

    def _signature_of(self, tool: Tool) -> Signature:
        records, operation = self._records_of(tool), self.plain_operation(tool)
        members, learned = operation.members if operation else {}, self._parameters.of(operation)
        is_typed = operation is None or operation.usage is not None  # A model of reapipe 0.1.0 takes any type.
        chosen, declared = self.api.wire.chosen_headers, merged(tool, operation)
        return Signature(tool, records, members, learned, chosen, checks_types=is_typed, declared=declared)

    def _entities(self, answer: Answer, state: State) -> list[dict[str, str]]:
        table = self.environment.coverage[answer.tool or ""].table
        return self.environment.documents.places(state, table, answer.rows) if table else []

    def _is_plain(self, records: Sequence[Record]) -> bool:
        """Whether the model sees these queries and bodies as they are, so that a tool may offer what else it takes."""
        plain = self.environment.recordings.by_ordinal
        pairs = ((record.request, plain[record.ordinal].request) for record in records if record.ordinal in plain)
        return all((ours.query, ours.body) == (theirs.query, theirs.body) for ours, theirs in pairs)

    def _absence(self, name: str) -> str:
        coverage = self.coverage(name)
        if coverage and coverage.source in ("withheld", "inferred"):
            return f"{name} is not served, because the capture does not confirm what it writes."
        nearest = get_close_matches(name[:100], [tool.name for tool in self.tools], 3)
        return f"There is no tool {quoted(name)}." + (f" The nearest are: {', '.join(nearest)}." if nearest else "")


def anonymous(record: Record) -> Record:
    """An episode chooses its user, and a tool's caller cannot."""
    headers = tuple(pair for pair in record.request.headers if pair[0] != USER)
    return (
        record
        if headers == record.request.headers
        else replace(record, request=replace(record.request, headers=headers))
    )
