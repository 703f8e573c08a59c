"""Say one operation's error about another member or another table."""

import re
from collections.abc import Callable, Mapping

from reapipe.jsontext import Json
from reapipe.model.expressions import Const, Input, Template, apply, rewrite
from reapipe.model.program import View
from reapipe.model.values import Pointer
from reapipe.model.words import plural, words

_STYLES: tuple[Callable[[tuple[str, ...]], str], ...] = (
    "_".join,
    " ".join,
    "-".join,
    lambda parts: " ".join(parts).capitalize(),
    lambda parts: "".join(map(str.capitalize, parts)),
    lambda parts: " ".join(parts).title(),
    lambda parts: parts[0] + "".join(map(str.capitalize, parts[1:])),
    lambda parts: "_".join(parts).upper(),
)


def respellings(old: str, new: str, plurals: bool = False) -> dict[str, str]:
    """Each way to spell one name, and the same way to spell another."""
    ours, theirs = words(old), words(new)
    if not ours or not theirs:
        return {}
    pairs = [(ours, theirs)] + [((*ours[:-1], plural(ours[-1])), (*theirs[:-1], plural(theirs[-1])))] * plurals
    spellings = {style(one): style(other) for one, other in pairs for style in reversed(_STYLES)}
    return spellings | ({} if plurals else {old: new})


def reworded(
    view: View,
    texts: Mapping[str, str],
    pointers: Mapping[Pointer, Pointer],
    numbers: Mapping[tuple[str, int], int] | None = None,
) -> View:
    """A view with other words, and reading other parts of the request."""
    pattern = re.compile(
        "|".join(rf"(?<![A-Za-z]){re.escape(old)}(?![a-z])" for old in sorted(texts, key=len, reverse=True)) or "(?!)"
    )

    def say(value: Json, name: str = "") -> Json:
        if isinstance(value, dict):
            return {
                texts.get(key, key) if key not in _ENVELOPE else key: say(member, key) for key, member in value.items()
            }
        if isinstance(value, list):
            return [say(item, name) for item in value]
        if isinstance(value, str):
            return pattern.sub(lambda match: texts[match[0]], value)
        return (numbers or {}).get((name, value), value)

    def change(node: Json) -> Json:
        if isinstance(node, Const):
            return Const(say(node.value))
        if hasattr(node, "members"):
            return type(node)(
                tuple((name if name in _ENVELOPE else texts.get(name, name), value) for name, value in node.members),
                node.rest,
            )
        return Input(pointers.get(node.pointer, node.pointer)) if isinstance(node, Input) else node

    return rewrite(view, change)


def naming_sent_type(view: View, pointer: Pointer, sent_type: str) -> View:
    """An error that names the type it was sent names whatever type it is sent."""
    spellings = {"boolean": "bool"} if "bool" in str(view) and "boolean" not in str(view) else {}
    said = apply("lookup", apply("type", Input(pointer)), Const(spellings), apply("type", Input(pointer)))

    def change(node: Json) -> Json:
        if isinstance(node, Const) and isinstance(node.value, str):
            parts = re.split(rf"\b{spellings.get(sent_type, sent_type)}\b", node.value, maxsplit=1)
            return Template((Const(parts[0]), said, Const(parts[1]))) if len(parts) == 2 else node
        return node

    return rewrite(view, change)


_ENVELOPE = {
    "message",
    "error",
    "errors",
    "code",
    "status",
    "type",
    "detail",
    "details",
    "id",
    "data",
    "title",
    "name",
    "description",
}
