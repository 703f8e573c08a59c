"""Pipeline files: the TOML in `pipelines/` that declares environments."""

import glob
import os
import tomllib
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from types import SimpleNamespace

from msgspec.structs import replace

from reapipe import file_errors, textfile
from reapipe.jsontext import Json
from reapipe.mistakes import located
from reapipe.pipeline.cache import Cache
from reapipe.pipeline.recipe import FILES, TASK_OPTIONS, Recipe, check_name, expand, matches, name_from_file
from reapipe.refusal import Refusal

FOLDER = Path("pipelines")


def declared_recipes(cache: Cache | None = None) -> list[Recipe]:
    """Every environment that the pipeline files declare, each with a label of its own."""
    files = sorted(file for file in FOLDER.glob("*.toml") if not file.name.startswith("."))
    entries = [(file, index, entry) for file in files for index, entry in enumerate(_read(file, cache))]
    declared = [(file, recipe) for file, index, entry in entries for recipe in _recipes(file, index, entry)]
    named: dict[str, tuple[Path, Path]] = {}
    for file, recipe in declared:
        if recipe.name in named:
            other_file, other = named[recipe.name]
            cause = f"Two environments are named {recipe.name}: {recipe.captures[0]} here, and {other} in {other_file}."
            raise _invalid(
                file, cause, 'Rename one. With a glob, write name = "{file}" and let the files\' names differ.'
            )
        if recipe.name:
            named[recipe.name] = file, recipe.captures[0]
    return list(_labelled([recipe for _, recipe in declared], taken=named))


def _read(file: Path, cache: Cache | None) -> list[SimpleNamespace]:
    with file_errors.explained_by(partial(_invalid, file)), located("pipeline", file):
        data = file.read_bytes()
        entries = cache.parse_once(data, _checked) if cache else _checked(data)
    return [SimpleNamespace(**entry) for entry in entries]


def _checked(data: bytes) -> list[dict[str, Json]]:
    """The validated environments of a file. The cache keeps them, since importing pydantic is slow."""
    from reapipe.pipeline.schema import environments

    if not (text := textfile.decode(data)).strip():
        raise ValueError("It is empty. Declare an [[environment]] in it, or remove it.")
    return environments(tomllib.loads(text))


def _recipes(file: Path, index: int, entry: SimpleNamespace) -> Iterator[Recipe]:
    folder = file.parent
    if any(entry.capture) == bool(entry.captures):
        advice = "`capture` makes one environment of each file that it matches; `captures` makes one of them all."
        raise _invalid(file, "An environment needs either `capture` or `captures`.", advice)
    groups = [expand(folder, entry.captures)] if entry.captures else [(path,) for path in _each(folder, entry.capture)]
    options = Recipe(
        captures=(),
        declared=True,
        keep_secrets=entry.keep_secrets,
        secret=tuple(entry.secret),
        not_secret=tuple(entry.not_secret),
        anonymise=entry.anonymise,
        capture_timeout_ms=entry.capture_timeout_ms,
        template_rules=None if entry.template_rules is None else tuple(entry.template_rules),
        dialects=None if entry.dialects is None else tuple(entry.dialects),
        origin=entry.origin,
        other_origins=None if entry.other_origins is None else tuple(entry.other_origins),
        templates=tuple(entry.templates),
        names=entry.names,
        descriptions=entry.descriptions,
        ignore=tuple(entry.ignore),
        keys=entry.keys,
        aliases=entry.aliases,
        declared_aliases=(file, index, entry.aliases),
        grow=entry.grow,
        writes=entry.writes,
        ui=entry.ui,
        max_state_bytes=entry.max_state_bytes,
        package=folder / entry.package if entry.package else None,
        agent_tasks=folder / entry.agent_tasks if isinstance(entry.agent_tasks, str) else entry.agent_tasks,
        at_least=entry.at_least,
        false_success=entry.false_success,
        **{key: getattr(entry, key) for key in TASK_OPTIONS},
    )
    for captures in groups:
        label = name_from_file(captures[0]) or "environment"
        name = entry.name.replace("{file}", label) if entry.name is not None else None
        try:
            label = label if name is None else check_name(name)
        except Refusal as refusal:
            raise _invalid(file, refusal.cause, refusal.advice) from None
        stem = captures[0].name.partition(".")[0]
        stem = captures[0].parent.name if stem.lower() == "capture" else stem
        yield replace(
            options,
            captures=captures,
            label=label,
            name=name,
            **{key: folder / path.replace("{file}", stem) for key in FILES if (path := getattr(entry, key))},
            out=Path(os.path.normpath(folder / entry.out.replace("{file}", stem))) if entry.out else None,
            probes=expand(folder, (pattern.replace("{file}", glob.escape(stem)) for pattern in entry.probes)),
        )


def _each(folder: Path, patterns: list[str]) -> list[Path]:
    """The files of `capture`. A later pattern that starts with `!` takes its matches out again.

    A plain name stays though its file is missing, as does the first pattern if none matches. They fail when read.
    """
    found: dict[Path, None] = {}
    for place, pattern in enumerate(patterns):
        if place and pattern.startswith("!"):
            for path in matches(folder, pattern[1:]):
                found.pop(path, None)
        else:
            is_glob = glob.escape(pattern) != pattern
            found |= dict.fromkeys(matches(folder, pattern) if is_glob else expand(folder, [pattern]))
    return list(found) or [folder / patterns[0]]


def _labelled(recipes: list[Recipe], taken: Iterable[str]) -> Iterator[Recipe]:
    """Files with one name may still get different names from their origins, so their labels are numbered."""
    seen = Counter(list(taken))
    for recipe in recipes:
        if recipe.name is None:
            seen[recipe.label] += 1
        count = seen[recipe.label]
        yield recipe if recipe.name or count == 1 else replace(recipe, label=f"{recipe.label}.{count}")


def _invalid(file: Path, cause: str, advice: str = "") -> Refusal:
    return Refusal("pipeline", "configuration_invalid", f"{file}: {cause}", advice)
