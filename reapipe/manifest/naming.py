"""Tool names that every MCP client accepts."""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable
from urllib.parse import unquote

from msgspec.structs import replace

from reapipe.manifest import conventions
from reapipe.model.tools import Tool
from reapipe.model.words import snake

SAFE_NAME = re.compile(r"[a-z][a-z0-9_]{0,39}")


def named(tools: Iterable[Tool], taken: Iterable[str] = ()) -> list[Tool]:
    """The tools in order, each with the first of its candidate names that is free and that no other also wants.

    A locked tool keeps its name.
    """
    tools = sorted(tools, key=lambda tool: (tool.template, tool.method, tool.operation or "", tool.records))
    candidates = [[name for name in _candidates(tool) if SAFE_NAME.fullmatch(name)] for tool in tools]
    while True:
        wanted = Counter([*taken, *(names[0] for names in candidates)])
        contested = [names for names in candidates if wanted[names[0]] > 1 and len(names) > 1]
        if not contested:
            return [replace(tool, name=names[0]) for tool, names in zip(tools, candidates, strict=True)]
        for names in contested:
            del names[0]


def _candidates(tool: Tool) -> list[str]:
    """From the most readable name to one that is unique whatever else was recorded."""
    if tool.locked:
        return [tool.name]
    literals = [unquote(part if isinstance(part, str) else part.suffix) for part in tool.segments]
    every = [name for literal in literals if (name := snake(literal))]
    plain = [snake(literal.removesuffix(".json")) for literal in literals if not conventions.is_version(literal)]
    plain = [name for name in plain if name]
    method = snake(tool.method)
    if tool.operation:
        operation = snake(tool.operation)
        names = [operation, "_".join([*plain[-1:], operation])]
    else:
        parameters = [snake(parameter.name) for parameter in tool.parameters]
        endings = [["by", *parameters], ["by", parameters[-1]]] if parameters else [[]]
        if parameters and isinstance(next(part for part in reversed(tool.segments) if part), str):
            endings[1] = []
        names = ["_".join([method, *(plain or ["root"] * (not parameters)), *ending]) for ending in endings]
        names.append("_".join([method, *every, *endings[0]]))
        names += ["_".join([method, *plain[start:], *endings[-1]]) for start in range(1, len(plain))]
    identity = repr((tool.method, tool.template, tool.procedure and tool.procedure.identity))
    digest = hashlib.sha256(identity.encode(errors="replace")).hexdigest()
    stem = names[0] if names[0][:1].isalpha() else f"call_{names[0]}"
    # The longer is for an operation whose tool has the shorter, as a GraphQL document that was not always split.
    hashed = [f"{stem[: 39 - length].rstrip('_')}_{digest[:length]}" for length in (6, 8)]
    return list(dict.fromkeys([*names, *hashed]))
