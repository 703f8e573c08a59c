"""What a user says about a manifest, in place of what would be inferred."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from difflib import get_close_matches

from msgspec.structs import replace

from reapipe.manifest.naming import SAFE_NAME
from reapipe.model.tools import Parameter, Tool
from reapipe.refusal import Refusal

_PARAMETER = re.compile(r"\{([A-Za-z_]\w{0,63})(\*|\.\.\.)?\}([^{}]*)", re.ASCII)


def parse_template(text: str) -> Tool:
    """Read `/files/{path*}` or `GET /issues/{id}.json`. Without a method, it stands for all of them."""
    method, _, path = text.strip().rpartition(" ")
    segments: list[str | Parameter] = []
    for part in path.split("/")[1:]:
        found = _PARAMETER.fullmatch(part)
        segments.append(Parameter(found[1], "declared", (), bool(found[2]), found[3]) if found else part)
    tool = Tool(text, method.strip().upper(), tuple(segments), ())
    stray = any(isinstance(part, str) and re.search("[{}?]", part) for part in segments)
    if not path.startswith("/") or stray or len({part.name for part in tool.parameters}) < len(tool.parameters):
        raise invalid(
            f"The template {text!r} cannot be read.",
            "Write a path such as /shelves/{shelf}/books/{id}.json or /files/{path*}, with each name once.",
        )
    return tool


def choose_origin(wanted: str, origins: Collection[str]) -> str:
    """The recorded origin that the user means, with or without its scheme and default port."""
    spelling = re.sub(r"^(http://.*):80$|^(https://.*):443$", r"\1\2", wanted.strip().lower().rstrip("/"))
    for origin in origins:
        if spelling in (origin.lower(), origin.lower().partition("://")[2]):
            return origin
    raise invalid(f"No call to {wanted} was recorded.", f"The origins recorded are {', '.join(origins) or 'none'}.")


def rename(tools: Sequence[Tool], names: Mapping[str, str], descriptions: Mapping[str, str]) -> list[Tool]:
    """Apply names and descriptions, each given by a tool's name, its operation or `METHOD /template`."""
    renamed = list(tools)
    for key, name in names.items():
        if not SAFE_NAME.fullmatch(name):
            raise invalid(
                f"Some MCP clients would reject the tool name {name!r}.",
                "Use at most 40 lower-case letters, digits and underscores, starting with a letter.",
            )
        index = _find(key, tools)
        renamed[index] = replace(tools[index], name=name)
    for name, count in Counter(tool.name for tool in renamed).items():
        if count > 1:
            raise invalid(f"{count} tools would be named {name}.", "Give each a name of its own.")
    for key, description in descriptions.items():
        index = _find(key, renamed if key in names.values() else tools)
        renamed[index] = replace(renamed[index], description=description)
    return renamed


def invalid(cause: str, advice: str) -> Refusal:
    return Refusal("manifest", "configuration_invalid", cause, advice)


def labels(tool: Tool) -> tuple[str, str]:
    """The keys by which an override may speak of a tool."""
    return tool.name, tool.operation or f"{tool.method} {tool.template}"


def _find(key: str, tools: Sequence[Tool]) -> int:
    known = [labels(tool) for tool in tools]
    found = [index for index, label in enumerate(known) if key in label]
    if len(found) == 1:
        return found[0]
    close = [tools[index].name for index in found] or get_close_matches(key, [x for pair in known for x in pair], 1)
    advice = f"Did you mean {' or '.join(close)}?" if close else "`reapipe manifest` lists the tools."
    raise invalid(f"{key!r} names {len(found) or 'no'} tools.", advice)
