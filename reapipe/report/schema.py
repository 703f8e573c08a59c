"""An environment's schema as TOML: the user's own lines as they are, and each inferred one as a comment."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence

from reapipe.episodes.loading import Served
from reapipe.jsontext import Json, dumps
from reapipe.model.program import Model
from reapipe.model.schema_lines import Line, Section
from reapipe.refusal import Refusal

_WIDTH = 120
_BARE = re.compile(r"[A-Za-z0-9_-]+")
_HEAD = """\
## A line that starts with one # was inferred. To correct it, remove the # and change it. The rest can go.
## A table takes key, shown_by and merge, and a tool takes reads.
## A column or a member takes references, choices, required, unique and read_only; a column also on_delete and stored.
version = 1
"""


def schema_text(served: Served) -> str:
    """What `reapipe schema` prints. A model that was learned without a schema is learned again, to describe it."""
    if (model := served.environment.model) is None:
        cause = f"{served.name} has no state: every tool replays. {served.state.get('message', '')}"
        raise Refusal("schema", "unsupported_target", cause.strip())
    sections = model.schema or _inferred(served, model)
    return _HEAD + "".join(f"{line}\n" for section in sections for line in _section(section))


def _inferred(served: Served, model: Model) -> Sequence[Section]:
    from reapipe.learn.correction import learn_as_told

    api = served.learned.api if served.learned else served.catalog.api
    return learn_as_told(api.plain, api.operations, {}, locked=model.origins or None).schema


def _section(section: Section) -> Iterator[str]:
    if section.note or section.lines:
        yield from [""] * (len(section.place) == 2)
        yield f"[{_key(section.place)}]"
        yield from (f"## {part}" for part in textwrap.wrap(_escaped(section.note), _WIDTH - 3, break_on_hyphens=False))
        for line in section.lines:
            yield from _line(line, len(section.place))


def _line(line: Line, depth: int) -> Iterator[str]:
    name, mark = _key(line.place[depth:]), "" if line.declared else "# "
    note = f"contradicted: {line.against}" if line.against else line.note
    rows = [f"{name} = {_value(line.value)}"]
    if isinstance(line.value, list) and len(mark + rows[0]) > _WIDTH:
        rows = [f"{name} = [", *(f"    {_value(item)}," for item in line.value), "]"]
    rows[0] += f"  # {_escaped(note)}" * bool(note)
    return (mark + row for row in rows)


def _key(steps: Sequence[str]) -> str:
    return ".".join(step if _BARE.fullmatch(step) else _value(step) for step in steps)


def _value(value: Json) -> str:
    if isinstance(value, str):
        return _escaped(json.dumps(value, ensure_ascii=False))
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    if isinstance(value, dict):
        return "{ " + ", ".join(f"{_key([name])} = {_value(part)}" for name, part in value.items()) + " }"
    return dumps(value).decode()


def _escaped(text: str) -> str:
    """Captured text can neither end its line nor steer a terminal."""
    return "".join(letter if letter.isprintable() else f"\\U{ord(letter):08X}" for letter in text)
