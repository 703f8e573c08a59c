"""What is declared of a tool's requests: show it in the tool's schema, and doubt a success that goes against it.

None of it makes the catalog refuse a call, since the application may have an error of its own for that.
"""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from reapipe.catalog.bodies import PORTABLE_NAME, holds_long_integers, items_of, members_of
from reapipe.engine.environment import Episode
from reapipe.jsontext import Json
from reapipe.model.answer import Answer, Doubt
from reapipe.model.breaches import breaches
from reapipe.model.exchange import Request
from reapipe.model.members import Member
from reapipe.model.program import Operation
from reapipe.model.routing import Match
from reapipe.model.tools import Tool
from reapipe.model.values import number, read_pointer, write_pointer
from reapipe.wire.dialect import Send

UNRECORDED = "not recorded, so the copy may ignore or refuse it"

_UNDECLARED = Member()


def merged(tool: Tool, operation: Operation | None) -> dict[str, Member]:
    """What the application's document says, and over it what the user's schema says."""
    document, schema = tool.declared, operation.declared if operation else {}
    return {at: document.get(at, _UNDECLARED).under(schema.get(at, _UNDECLARED)) for at in {**document, **schema}}


def names_within(declared: Mapping[str, Member], at: str) -> list[str]:
    """The members of the object at a pointer that are declared, or that hold something declared."""
    depth = at.count("/")
    return list(dict.fromkeys(read_pointer(pointer)[depth] for pointer in declared if pointer.startswith(f"{at}/")))


def with_declared(
    schema: dict[str, Json], declared: Mapping[str, Member], at: str, examples: Sequence[Json], *, is_spelt: bool
) -> dict[str, Json]:
    """A schema from examples, with what is declared at a pointer and within it. A URL or a form spells its values."""
    member, schema, names = declared.get(at, _UNDECLARED), dict(schema), names_within(declared, at)
    if member.description:
        recorded = schema.get("description")
        schema["description"] = (
            f"{member.description.removesuffix('.')} ({recorded})" if recorded else member.description
        )
    if member.type and not (is_spelt and at != "/body" and members_of(examples)):  # A file is given as an object.
        schema["type"] = _types(member, examples, is_spelt)
    if member.choices:
        schema["enum"] = [*member.choices, *[None] * (member.nullable and None not in member.choices)]
    if "*" in names or member.type == "array":
        items = examples if is_spelt else items_of(examples)
        schema["items"] = with_declared(schema.get("items", {}), declared, f"{at}/*", items, is_spelt=is_spelt)
    properties, sent, required = dict(schema.get("properties", {})), members_of(examples), []
    for name in filter(PORTABLE_NAME.fullmatch, names):
        pointer = at + write_pointer(name)
        if declared.get(pointer, _UNDECLARED).read_only:
            properties.pop(name, None)
            continue
        own = properties.get(name, {"description": UNRECORDED})
        properties[name] = with_declared(own, declared, pointer, sent.get(name, ()), is_spelt=is_spelt)
        required += [name] * declared.get(pointer, _UNDECLARED).required
    if properties or "properties" in schema:
        schema["properties"] = properties
    return schema | ({"required": required} if required else {})


def _types(member: Member, examples: Sequence[Json], is_spelt: bool) -> Json:
    """The declared type first, and then those in which a caller may also write the same value."""
    types = [member.type]
    if is_spelt or holds_long_integers(examples, levels=0):
        types.append("string")
    if is_spelt and member.type == "string" and any(number(example) is not None for example in examples):
        types.append("number")
    if member.nullable or None in examples:
        types.append("null")
    distinct = list(dict.fromkeys(types))
    return distinct if len(distinct) > 1 else member.type


def doubting(declared: Mapping[str, Member], match: Match, episode: Episode, send: Send, call: Request) -> Answer:
    """Make a call. If it succeeds though it goes against the document, doubt the answer and what it wrote."""
    before, answer = episode.state, send(call)
    if answer.response.status >= 400 or not (notes := dict.fromkeys(b.note for b in breaches(declared, call, match))):
        return answer
    episode.doubt_changes(before)
    doubts = (Doubt("novel", f"by the OpenAPI document, this call {note}", ("",)) for note in notes)
    return replace(answer, doubts=(*doubts, *answer.doubts))
