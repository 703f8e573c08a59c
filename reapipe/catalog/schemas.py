"""The JSON Schema that a tool shows: what the recording, the model and the user's declarations support.

It is advice, and `Signature` accepts far more: a wrong call is the application's to refuse, in its own words. Only
keywords that every provider takes are used, so a `type` is one name and an `enum` holds strings.
"""

from collections.abc import Sequence

from reapipe.catalog import bodies
from reapipe.catalog.arguments import Argument, Signature
from reapipe.catalog.bodies import PORTABLE_NAME, items_of, members_of
from reapipe.catalog.declared import names_within
from reapipe.catalog.descriptions import reads, replays
from reapipe.catalog.findings import Findings
from reapipe.catalog.samples import json_type, quoted, sample, syntax_sample
from reapipe.jsontext import Json
from reapipe.model import files
from reapipe.model.coverage import Coverage
from reapipe.model.members import Member
from reapipe.model.values import is_blank, is_scalar, write_pointer

UNRECORDED = "not recorded, so the copy may ignore or refuse it"

Schema = dict[str, Json]

_LEVELS, _MEMBERS = 6, 100
_UNDECLARED = Member()
_BODIES = {"json": "JSON body", "text": "Text body", "binary": "The body's bytes, as base64"}
_PLACES = {"path": "Path parameter", "query": "Query parameter", "header": "Request header"}
_FILE = {
    "type": "object",
    "properties": {
        "filename": {"type": "string"},
        "content": {"type": "string", "description": 'The text, or "data:;base64," and the base64 of the bytes'},
        "media_type": {"type": "string", "description": "By default, that of the name's extension"},
    },
}


def input_schema(
    signature: Signature, coverage: Coverage | None, findings: Findings, *, all_arguments: bool = False
) -> Schema:
    """With `all_arguments`, it also names those that the tool takes on no evidence.

    Only the path and what is declared are `required` arguments, since a gateway enforces those.
    """
    writer, properties, required = _Writer(signature, coverage, findings), {}, []
    for name, argument in signature.by_name.items():
        member, in_path = signature.declared.get(argument.pointer, _UNDECLARED), argument.place == "path"
        if in_path or (not member.read_only and (all_arguments or writer.supports(argument))):
            properties[name] = writer.argument(name, argument)
            required += [name] * (in_path or member.required)
    return {"type": "object", "properties": properties} | ({"required": required} if required else {})


class _Writer:
    def __init__(self, signature: Signature, coverage: Coverage | None, findings: Findings) -> None:
        self._signature, self._declared, self._findings = signature, signature.declared, findings
        self._invented = signature.invented
        self._reads, self._replays = reads(signature.tool, coverage), replays(coverage)

    def supports(self, argument: Argument) -> bool:
        """Whether an agent has reason to send it. To select from a write's answer, it would have to write again."""
        at = argument.pointer
        if at in self._declared or names_within(self._declared, at) or argument[:2] in self._signature.lost:
            return True
        match argument.place:
            case "query":
                reaches_rows = at in self._findings.paging or at in self._findings.lifting
                return reaches_rows or argument.key in self._signature.tool.query.keys() - self._invented.odd
            case "body":
                return self._signature.takes_body
            case "result":
                return self._reads
        return True

    def argument(self, name: str, argument: Argument) -> Schema:
        if argument.place == "result":
            return {"type": "string", "description": "JSON pointer into the answer"}
        return self._body(argument) if argument.place in ("body", "member") else self._parameter(name, argument)

    def _parameter(self, name: str, argument: Argument) -> Schema:
        """A URL or a header spells every value as a string."""
        place, key, examples = argument
        at, member, notes = argument.pointer, self._member(argument.pointer), []
        if key != name or place == "header":
            notes.append(f"{_PLACES[place]} {quoted(key, 100)}")
        if at in self._findings.required and not member.required:
            notes.append("required")
        if bodies.carries_json(examples):
            notes.append("JSON text")
        if place == "query" and key not in self._signature.tool.query:
            notes.append("for paging" if at in self._findings.paging else UNRECORDED)
        if member.type == "array":
            examples = [list(examples)]
        elif place == "query" and key in self._signature.repeated:
            examples = [*examples, list(examples)[:1]]
        schema = self._value(at, examples, notes, fallback="string")
        return schema | {"description": schema.get("description", _PLACES[place])}

    def _body(self, argument: Argument) -> Schema:
        usual, examples = self._signature.usual_body, self._signature.bodies
        if usual.media_type == files.AS_JSON:
            return _FILE | {"description": "A file"}
        label = _BODIES.get(usual.kind, "Form fields")
        if argument.place == "member":
            label, examples = f"The call's {quoted(argument.key)}", members_of(examples).get(argument.key, [])
        if not self._signature.tool.records:  # A rule's own route brings its example.
            examples = list(argument.examples)
        return self._value(argument.pointer, [one for one in examples if one is not None], [label], fallback="object")

    def _member(self, at: str) -> Member:
        return self._declared.get(at, _UNDECLARED)

    def _value(self, at: str, examples: Sequence[Json], notes: Sequence[str] = (), fallback: str = "") -> Schema:
        """The schema at a pointer. Its type is `fallback` if nothing tells, and any if there is none either."""
        member, notes = self._member(at), list(notes)
        choices = self._choices(at, examples)
        types = self._types(at, examples, choices) or [fallback] * bool(fallback)
        variants = [self._typed(type, at, examples, notes) for type in types]
        texts = [choice for choice in choices if isinstance(choice, str)]
        if texts and texts == choices and "string" in types:
            variants[types.index("string")]["enum"] = texts
        elif choices:
            notes.append(f"one of {sample(choices, 1000)}")
        elif shown := self._examples(at, examples):
            notes.append(f"e.g. {shown}")
        schema = {"anyOf": variants} if variants[1:] else next(iter(variants), {})
        description = "; ".join(notes)
        if member.description:
            description = f"{member.description.removesuffix('.')} ({description})" if notes else member.description
        return schema | ({"description": description} if description else {})

    def _types(self, at: str, examples: Sequence[Json], choices: Sequence[Json]) -> list[str]:
        """A null alone says nothing of a type, and a whole number does not rule out a fraction."""
        member, within = self._member(at), names_within(self._declared, at)
        if member.type and not any(map(self._is_file, examples)):
            types = [member.type]
        else:
            types = [json_type(value) for value in (*examples, *choices) if value is not None]
            types = ["number" if type == "integer" else type for type in types]
            types += ["array" if "*" in within else "object"] * bool(within)
            types += self._findings.types.get(at, ()) if self._signature.usual_body.kind == "json" else ()
        if any(map(bodies.is_long, examples)):
            types.append("string")  # JavaScript would round the number.
        if types and at.startswith("/body/") and (member.nullable or None in examples):
            types.append("null")
        return list(dict.fromkeys(types))

    def _typed(self, type: str, at: str, examples: Sequence[Json], notes: list[str]) -> Schema:
        is_opened = at.count("/") <= _LEVELS
        if type == "array":
            return {"type": type, "items": self._value(f"{at}/*", items_of(examples) if is_opened else ())}
        if type != "object":
            return {"type": type}
        if any(map(self._is_file, examples)):
            notes.append("a file")
            return dict(_FILE)
        sent = members_of(examples) if is_opened else {}
        named = [name for name in sent if PORTABLE_NAME.fullmatch(name)][:_MEMBERS]
        if others := [name for name in sent if name not in named]:
            notes.append(f"also with members {sample(others, 400)}")
        properties, required = {}, []
        for name in dict.fromkeys([*named, *filter(PORTABLE_NAME.fullmatch, names_within(self._declared, at))]):
            member = self._member(inner := at + write_pointer(name))
            if not member.read_only:
                properties[name] = self._value(inner, sent.get(name, ()), [UNRECORDED] * (name not in sent))
                required += [name] * (member.required or inner in self._findings.required)
        parts = {"properties": properties, "required": required}
        return {"type": type} | {key: part for key, part in parts.items() if part}

    def _choices(self, at: str, examples: Sequence[Json]) -> list[Json]:
        """Those that are declared. Else those that were learned, unless a recorded call got by with another value."""
        member = self._member(at)
        if member.choices or "choices" in member.lifted:
            return [choice for choice in member.choices if choice is not None]
        learned = self._findings.choices.get(at) or self._findings.choices.get(at.removesuffix("/*"), ())
        sent = [example for example in examples if example is not None]
        learned = tuple(choice for choice in learned if not (is_scalar(choice) and choice in self._invented.odd))
        return list(learned) if sent and all(example in learned for example in sent) else []

    def _examples(self, at: str, examples: Sequence[Json]) -> str:
        """One, where a value is stored or names a row. Several, where they cannot be looked up in the state."""
        values = [one for one in examples if is_scalar(one) and not is_blank(one) and one not in self._invented.values]
        vocabulary = [word for word in self._findings.vocabularies.get(at, ()) if word not in self._invented.odd]
        if vocabulary and all(isinstance(value, str) for value in values):
            return sample([*values, *vocabulary]) if values else ""
        if at.startswith("/query/") or (self._reads and at.startswith("/body")):
            return syntax_sample(values)
        return sample(values if self._replays else values[:1])

    def _is_file(self, value: Json) -> bool:
        return self._signature.usual_body.kind == "multipart" and files.is_file(value)
