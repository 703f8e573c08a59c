"""Where a GraphQL document declares its variables and asks for its field, since errors point there."""

import re
from typing import NamedTuple

from reapipe.learn.rows.drafts import Endpoint
from reapipe.model.values import Pointer

_VARIABLE = re.compile(r"\$(\w+)\s*:\s*([\w\[\]!]+)(\s*=)?")
_FIELD = re.compile(r"\{\s*(\w+)")


class Declaration(NamedTuple):
    name: str
    type: str
    line: int
    column: int


def declared_variables(endpoint: Endpoint) -> dict[Pointer, Declaration]:
    """The variables that have no default."""
    found = _VARIABLE.finditer(_document(endpoint).partition("{")[0])
    return {
        ("body", "variables", match[1]): Declaration(match[1], match[2], *_place(match.string, match.start()))
        for match in found
        if not match[3]
    }


def root_field(endpoint: Endpoint) -> Declaration | None:
    match = _FIELD.search(_document(endpoint))
    return Declaration(match[1], "", *_place(match.string, match.start(1))) if match else None


def _document(endpoint: Endpoint) -> str:
    document = endpoint.tool.envelope.get("query")
    return document if isinstance(document, str) else ""


def _place(document: str, offset: int) -> tuple[int, int]:
    return document.count("\n", 0, offset) + 1, offset - document.rfind("\n", 0, offset)
