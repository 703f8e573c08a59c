"""A JSON Schema that some recorded values pass, and that claims no more than they show."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import islice

from reapipe.catalog.bodies import items_of, members_of
from reapipe.catalog.declared import names_within
from reapipe.jsontext import Json
from reapipe.manifest.conventions import is_key_name
from reapipe.model import files
from reapipe.model.exchange import Body
from reapipe.model.members import Member
from reapipe.model.values import read_pointer, type_name, write_pointer

_DEEPEST = 12
_MOST_MEMBERS = 200
_BYTES = {"type": "string", "format": "binary"}
_USUAL_TYPES = {"json": "application/json", "text": "text/plain", "binary": "application/octet-stream"}


def by_media_type(bodies: Iterable[Body]) -> dict[str, list[Body]]:
    groups = defaultdict(list)
    for body in (body for body in bodies if body.kind not in ("empty", "unknown")):
        groups[body.media_type or _USUAL_TYPES.get(body.kind, "*/*")].append(body)
    return groups


def content_of(options: Iterable[tuple[str, dict[str, Json]]]) -> dict[str, Json]:
    """OpenAPI's `content`, from schemas that each have their media type."""
    schemas = defaultdict[str, list[Json]](list)
    for media_type, schema in options:
        schemas[media_type] += [schema] * (schema not in schemas[media_type])
    return {name: {"schema": {"anyOf": found} if len(found) > 1 else found[0]} for name, found in schemas.items()}


def body_schema(bodies: Sequence[Body], declared: Mapping[str, Member]) -> dict[str, Json]:
    """Of bodies that have one media type."""
    structured = [body for body in bodies if body.kind in ("json", "form", "multipart")]
    if not structured:
        return dict(_BYTES) if bodies[0].kind == "binary" else {"type": "string"}
    values = [body.value for body in structured]
    schema = schema_of(values, declared, "/body")
    for name, sent in members_of(values).items() if structured[0].kind == "multipart" else ():
        if any(map(files.is_file, items_of(sent))):
            schema["properties"][name] = {"type": "array", "items": dict(_BYTES)}
        elif any(map(files.is_file, sent)):
            schema["properties"][name] = dict(_BYTES)
    return schema


def schema_of(values: Sequence[Json], declared: Mapping[str, Member], at: str) -> dict[str, Json]:
    """What is declared at a pointer wins over what the values there show."""
    member, names = declared.get(at, Member()), names_within(declared, at)
    schema: dict[str, Json] = {}
    if types := [member.type] if member.type else _types(values, read_pointer(at)[-1]):
        is_nullable = member.nullable or None in values
        schema["type"] = [*types, *["null"] * is_nullable] if is_nullable or len(types) > 1 else types[0]
    if member.description:
        schema["description"] = member.description
    if member.choices:
        schema["enum"] = list(dict.fromkeys([*member.choices, *[None] * member.nullable]))
    if member.read_only:
        schema["readOnly"] = True
    if at.count("/") < _DEEPEST:
        sent = members_of(values)
        pointers = {name: at + write_pointer(name) for name in (*islice(sent, _MOST_MEMBERS), *names) if name != "*"}
        if pointers:
            schema["properties"] = {name: schema_of(sent.get(name, ()), declared, to) for name, to in pointers.items()}
        if required := [name for name, to in pointers.items() if declared.get(to, Member()).required]:
            schema["required"] = required
        if "array" in types or "*" in names:
            schema["items"] = schema_of(items_of(values), declared, f"{at}/*")
    return schema


def _types(values: Sequence[Json], name: str) -> list[str]:
    """A price that was always whole need not be so next time, but a key will. Null alone shows nothing."""
    types = list(dict.fromkeys(type_name(value) for value in values if value is not None))
    is_whole = is_key_name(name) and not any(isinstance(value, float) for value in values)
    return ["integer" if kind == "number" and is_whole else kind for kind in types]
