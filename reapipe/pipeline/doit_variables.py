"""Read the `name=value` words of a doit command line, as in `doit build capture=app.har`, into a `Batch`."""

import os
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from reapipe.mistakes import unknown
from reapipe.pipeline.batch import Batch
from reapipe.pipeline.cache import Cache
from reapipe.pipeline.recipe import FILES, Recipe, aliases_in, check_name, expand, name_from_file
from reapipe.refusal import Refusal

_YES, _NO = ("1", "true", "yes", "on"), ("0", "false", "no", "off")


def _words(text: str) -> tuple[str, ...]:
    return tuple(word.strip() for word in text.split(",") if word.strip())


def _one_of(*choices: str) -> Callable[[str], str]:
    def choose(text: str) -> str:
        if text.lower() not in choices:
            raise ValueError(f"it is none of {', '.join(choices)}")
        return text.lower()

    return choose


def _flag(text: str) -> bool:
    return _one_of(*_YES, *_NO)(text) in _YES


def _number(kind: type[float], least: int, most: int) -> Callable[[str], float]:
    def convert(text: str) -> float:
        if not least <= (number := kind(text)) <= most:
            raise ValueError(f"it is not from {least} to {most}")
        return number

    return convert


_PATHS = ("capture", "probe", "out", "package", "cache", *FILES)
_RECIPE: dict[str, Callable[[str], object]] = {
    "name": check_name,
    "writes": _one_of("confirmed", "inferred"),
    "max_state_bytes": _number(int, 1024, 2**62),
    "ui": _flag,
    "origin": str,
    "template_rules": _words,
    "keep_secrets": _flag,
    "secret": _words,
    "not_secret": _words,
    "anonymise": _flag,
    "capture_timeout_ms": _number(int, 1, 2**31),
    "grow": _number(int, 1, 2**31),
    "task_count": _number(int, 1, 2**31),
    "task_seed": int,
    "task_start": int,
    "task_depth": _number(int, 1, 6),
    "task_split_by": _one_of("row", "composition"),
    "task_distractors": _number(int, 0, 2**31),
    "at_least": _number(float, 0, 100),
    "false_success": _number(float, 0, 100),
}
_SERVING: dict[str, Callable[[str], object]] = {
    "host": str,
    "port": _number(int, 0, 65535),
    "http": _flag,
    "stdio": _flag,
    "strict": _flag,
    "replay_only": _flag,
    "include": _words,
    "exclude": _words,
}
_OTHERS: dict[str, Callable[[str], object]] = {"env": _words, "alias": _words, "json": _flag}
_OTHERS |= dict.fromkeys(_PATHS, str)
VARIABLES = _RECIPE | _SERVING | _OTHERS
"""Each variable, with what reads its text."""


def batch_from(variables: Mapping[str, str], started_in: Path) -> Batch:
    """The environments that a command line names, or else all that are declared. Its paths are from `started_in`."""
    given = {name: _convert(name, text) for name, text in variables.items()}
    options = {name: given[name] for name in given if name in _RECIPE}
    options |= {name: _path(given[name], started_in) for name in ("out", "package", *FILES) if name in given}
    if "alias" in given:
        options["aliases"] = aliases_in(given["alias"])
    if "probe" in given:
        options["probes"] = _paths(given["probe"], started_in)
    cache = Cache(_path(given["cache"], started_in) if "cache" in given else None)
    if "capture" in given and "env" in given:
        raise _invalid("capture= names a file and env= a declared environment.", "Give one of them.")
    if "capture" in given:
        captures = _paths(given["capture"], started_in)
        label = options.get("name") or name_from_file(captures[0]) or "environment"
        recipes, declared = [Recipe(captures=captures, label=label, **options)], None
    else:
        recipes, declared = select(given.get("env", ()), options, cache)
    return Batch(
        recipes,
        cache,
        declared=declared,
        as_json=given.get("json", False),
        serving={name: given[name] for name in given if name in _SERVING},
    )


def select(labels: tuple[str, ...], options: Mapping[str, Any], cache: Cache) -> tuple[list[Recipe], list[str]]:
    """The declared recipes with these labels, or all, under the command's options; and every declared label."""
    from reapipe.pipeline.declarations import declared_recipes

    recipes = {recipe.label: recipe for recipe in declared_recipes(cache)}
    if missing := [label for label in labels if label not in recipes]:
        raise _invalid(unknown("environment", missing[0], recipes))
    chosen = [recipes[label] for label in dict.fromkeys(labels or recipes)]
    if len(chosen) > 1 and (shared := options.keys() & {"name", "out"}):
        raise _invalid(f"{len(chosen)} environments cannot have one `{min(shared)}`.", "Choose one of them.")
    return [replace(recipe, **options) for recipe in chosen], list(recipes)


def _convert(name: str, text: str) -> Any:
    if name not in VARIABLES:
        raise _invalid(unknown("variable", name, VARIABLES))
    try:
        if not text.strip(", ") and name != "template_rules":
            raise ValueError("it is empty")
        return VARIABLES[name](text)
    except ValueError as error:
        raise _invalid(f"{name}={text} is not valid: {error}.") from None


def _path(text: str, started_in: Path) -> Path:
    path = Path(os.path.expanduser(text))  # noqa: PTH111 (pathlib raises for a user with no home)
    return path if started_in == Path.cwd() else started_in / path


def _paths(text: str, started_in: Path) -> tuple[Path, ...]:
    """One file, or several by commas and patterns."""
    if (whole := _path(text, started_in)).is_file():
        return (whole,)
    return expand(Path(), (str(_path(word, started_in)) for word in _words(text)))


def _invalid(cause: str, advice: str = "") -> Refusal:
    return Refusal("pipeline", "configuration_invalid", cause, advice)
