"""What a document declares of one tool's requests, corrected by the calls that succeeded."""

from collections.abc import Iterator, Mapping, Sequence

import msgspec
from msgspec.structs import replace

from reapipe.catalog.samples import quoted
from reapipe.jsontext import Json
from reapipe.model.breaches import Breach, breaches
from reapipe.model.conformance import Disagreement
from reapipe.model.exchange import Request
from reapipe.model.inputs import inputs_of
from reapipe.model.members import Member
from reapipe.model.routing import match_of
from reapipe.model.tools import Parameter, Tool
from reapipe.model.values import is_scalar, number, write_pointer
from reapipe.openapi.document import Document
from reapipe.openapi.operations import VARIABLE, members_of
from reapipe.openapi.routes import Route, aligned
from reapipe.openapi.samples import Sample

_DEEPEST = 8
_OVERHEAD_BYTES = 80
"""What a tool's schema spends on a member, beside what is declared of it."""


def declarations(
    document: Document, route: Route, tool: Tool, samples: Sequence[Sample], room: int
) -> tuple[dict[str, Member], list[Disagreement]]:
    """A tool's members, and where the recording overruled them. Those that no call sent may take `room` bytes."""
    matches = [match_of(tool, sample.call.request.path) for sample in samples]
    sent = {"/body": False}
    for sample, match in zip(samples, matches, strict=True):
        for pointer, value in _parts(inputs_of(sample.call.request, match)):
            sent[pointer] = sent.get(pointer) or (value is None and sample.succeeded)
    media_type = next(filter(None, (sample.exchange.request.body.media_type for sample in samples)), "")
    stated = members_of(document, route.operation, media_type, sent)
    places = unchanged_places([(sample.exchange.request, sample.call.request) for sample in samples])
    members = {
        pointer: replace(member, nullable=member.nullable or sent.get(pointer, False))
        for pointer, member in (dict(_of_line(stated, route, tool, sent)) | _within(stated, places, tool)).items()
    }
    corrected, found = dict(members), dict[tuple[str, str], Disagreement]()
    for sample, match in zip(samples, matches, strict=True):
        for breach in breaches(members, sample.call.request, match) if sample.succeeded else ():
            corrected[breach.pointer] = _allowing(corrected[breach.pointer], breach)
            message = breach.note + (f": {quoted(breach.value)}" if is_scalar(breach.value) else "")
            disagreement = Disagreement(tool.name, breach.fault, breach.pointer, sample.call.ordinal, message)
            found.setdefault((breach.pointer, breach.fault), disagreement)
    return dict(_needed(corrected, sent, room)), list(found.values())


def unchanged_places(pairs: Sequence[tuple[Request, Request]]) -> tuple[str, ...]:
    """The pointers to those parts of a request that a dialect left as they were, in every call."""
    places = ("query", "body")
    return tuple(f"/{place}" for place in places if all(getattr(a, place) == getattr(b, place) for a, b in pairs))


def _parts(value: Json, at: str = "") -> Iterator[tuple[str, Json]]:
    yield at, value
    if isinstance(value, dict | list) and at.count("/") < _DEEPEST:
        for step, part in value.items() if isinstance(value, dict) else (("*", item) for item in value):
            yield from _parts(part, at + write_pointer(step))


def _of_line(
    stated: Mapping[str, Member], route: Route, tool: Tool, sent: Mapping[str, bool]
) -> Iterator[tuple[str, Member]]:
    """The path's parameters under the tool's names, and its headers. A capture keeps few, so none is required."""
    for theirs, ours in aligned(route, tool.segments):
        if isinstance(ours, Parameter) and (found := VARIABLE.match(theirs)) and theirs[found.end() :] == ours.suffix:
            yield write_pointer("path", ours.name), stated.get(write_pointer("path", found[1]), Member())
    for pointer, member in stated.items():
        if pointer.startswith("/header/") and pointer in sent:
            yield pointer, replace(member, required=False)


def _within(stated: Mapping[str, Member], places: tuple[str, ...], tool: Tool) -> dict[str, Member]:
    ignored = {write_pointer("query", name) for name in tool.ignored}
    return {at: member for at, member in stated.items() if at.startswith(places) and at not in ignored}


def _allowing(member: Member, breach: Breach) -> Member:
    if breach.fault == "required":
        return replace(member, required=False)
    if breach.fault == "type" or isinstance(breach.value, dict | list):
        return replace(member, type=None, choices=())
    value = number(breach.value) if member.type in ("integer", "number") else breach.value
    return replace(member, choices=tuple(dict.fromkeys((*member.choices, value)))) if member.choices else member


def _needed(members: Mapping[str, Member], sent: Mapping[str, bool], room: int) -> Iterator[tuple[str, Member]]:
    """A read-only member is left out, unless a call sent it, which shows that it may be."""
    left_out = set()
    for pointer, member in members.items():
        if pointer in sent or member.required:
            yield pointer, replace(member, read_only=False)
        elif member.read_only or pointer.removesuffix("/*") in left_out:
            left_out.add(pointer)
        elif (room := room - len(msgspec.json.encode((pointer, member))) - _OVERHEAD_BYTES) >= 0:
            yield pointer, member
