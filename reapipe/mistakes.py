"""A mistake in a file that a user wrote: where it is, and what was probably meant."""

import tomllib
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from functools import partial, reduce
from operator import getitem
from pathlib import Path
from typing import Any

from reapipe import file_errors, textfile
from reapipe.refusal import Refusal

Place = tuple[str | int, ...]
"""The keys and indexes that lead to a value in a document."""


class Mistake(ValueError):
    """Raised by code that knows a document's content, and not its file."""

    def __init__(self, place: Place, cause: str) -> None:
        super().__init__(cause)
        self.place = place


def unknown(kind: str, word: str, known: Iterable[str]) -> str:
    """Say that a word is not known, and which known one it is closest to."""
    from difflib import get_close_matches

    choices = sorted(known)
    listed = ", ".join(choices[:30]) or "none"
    near = get_close_matches(word, choices, 1)
    return f"Unknown {kind} {word!r}. " + (f"Did you mean {near[0]!r}?" if near else f"Known: {listed}.")


def refusal_at(stage: str, file: Path | str, line: int | None, cause: str, advice: str = "") -> Refusal:
    return Refusal(stage, "configuration_invalid", f"{file}{f':{line}' if line else ''}: {cause}", advice)


def reading(stage: str, file: Path) -> AbstractContextManager[None]:
    """Turn a failure to read, decode or parse a file into a refusal that names it."""
    return file_errors.explained_by(partial(refusal_at, stage, file, None))


def text_of(stage: str, file: Path) -> str:
    with reading(stage, file):
        return textfile.decode(file.read_bytes())


@contextmanager
def located(stage: str, file: Path, *, is_toml: bool = False) -> Iterator[None]:
    """Turn a `Mistake` in a TOML, JSON or YAML file into a refusal that has its line."""
    try:
        yield
    except Mistake as mistake:
        text = text_of(stage, file)
        find_line = partial(toml_line, text) if is_toml or file.suffix.lower() == ".toml" else yaml_lines(text)
        raise refusal_at(stage, file, find_line(mistake.place), str(mistake)) from mistake


def toml_line(text: str, place: Place) -> int | None:
    """The first line of the statement that adds the place, or else of the one that adds most of the way to it."""
    lines, depth, found, begins = text.splitlines(keepends=True), 0, None, 1
    for end in range(1, len(lines) + 1):
        with suppress(tomllib.TOMLDecodeError):
            document = tomllib.loads("".join(lines[:end]))
            with suppress(LookupError, TypeError):
                while depth < len(place):
                    reduce(getitem, place[: depth + 1], document)  # type: ignore[arg-type]
                    depth, found = depth + 1, begins
                break
            begins = end + 1
    return found


def yaml_lines(text: str) -> Callable[[Place], int | None]:
    """Gives the line of a place, or of the last step towards it. YAML's parser reads JSON too, and keeps positions."""
    import yaml

    with suppress(yaml.YAMLError):
        return partial(_yaml_line, yaml.compose(text.replace("\t", " "), yaml.SafeLoader))
    return lambda _: None


def _yaml_line(node: Any, place: Place) -> int | None:
    import yaml

    line = None
    with suppress(LookupError, TypeError):
        for step in place:
            if isinstance(node, yaml.MappingNode):
                named, node = {key.value: (key, value) for key, value in node.value}[str(step)]
            else:
                named = node = node.value[step]
            line = named.start_mark.line + 1
    return line
