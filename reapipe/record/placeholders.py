"""`${name}` in a scenario: a declared secret, or a value that an earlier step saved. `$${name}` is the text itself.

`{saved:name}` is REA's spelling, and always gives text.
"""

import re
from collections.abc import Callable, Mapping

from pydantic import BaseModel

from reapipe import jsontext
from reapipe.jsontext import Json

PLACEHOLDER = re.compile(r"(?:\$(\$?)\{|\{saved:)([\w-]+|(?<=:)[\w.-]+)\}")


def names_in(part: object) -> set[str]:
    """The names that a part of a scenario needs values for."""
    match part:
        case str():
            return {name for escaped, name in PLACEHOLDER.findall(part) if not escaped}
        case list():
            return {name for item in part for name in names_in(item)}
        case dict():
            return names_in([*part, *part.values()])
        case BaseModel() if getattr(part, "source", None) == "secret":
            return {dict(part)["secret_id"]}
        case BaseModel() if getattr(part, "source", None) == "saved":
            return {dict(part)["name"]}
        case BaseModel() if getattr(part, "source", None) != "literal":
            return names_in(dict(part))
    return set()


def fill_text(template: str, values: Mapping[str, Json], escape: Callable[[str], str] = str) -> str:
    return PLACEHOLDER.sub(lambda found: found[0][1:] if found[1] else escape(as_text(values[found[2]])), template)


def fill_json(template: Json, values: Mapping[str, Json]) -> Json:
    """A string that is one placeholder and nothing else takes the value's own type."""
    match template:
        case str():
            whole = PLACEHOLDER.fullmatch(template)
            return values[whole[2]] if whole and whole[1] == "" else fill_text(template, values)
        case list():
            return [fill_json(item, values) for item in template]
        case dict():
            return {fill_text(key, values): fill_json(item, values) for key, item in template.items()}
    return template


def as_text(value: Json) -> str:
    return value if isinstance(value, str) else jsontext.dumps(value).decode()
