"""What one environment is built from, how its files are found, and what it is called."""

import glob
import os
import re
import unicodedata
from collections.abc import Iterable
from pathlib import Path
from typing import Literal

from msgspec import Struct

from reapipe.refusal import Refusal

_PORTABLE = re.compile(r"(?!(con|prn|aux|nul|com\d|lpt\d)$)(?=.{1,64}$)[a-z0-9]+(-[a-z0-9]+)*")
_NAME_RULE = "up to 64 lower-case letters, digits and single hyphens"

FILES = ("openapi", "lock", "schema", "rules", "start_data")
"""The members of a Recipe that name a file by which the user corrects, pins or fills the copy."""
TASK_OPTIONS = ("task_count", "task_seed", "task_start", "task_depth", "task_split_by", "task_distractors")


class Recipe(Struct, frozen=True, kw_only=True):
    """The files and options of one environment."""

    captures: tuple[Path, ...]
    label: str = ""
    """What tasks and tables call it. Unlike a name that comes from the origin, it is known before any stage runs."""
    name: str | None = None
    out: Path | None = None
    declared: bool = False
    """Whether a pipeline file declares it."""
    declared_aliases: tuple[Path, int, dict[str, str]] | None = None
    """That file, the index of its entry and the aliases there. A flag may have replaced them."""

    keep_secrets: bool = False
    secret: tuple[str, ...] = ()
    not_secret: tuple[str, ...] = ()
    anonymise: bool = False
    capture_timeout_ms: int | None = None
    aliases: dict[str, str] = {}
    """The origin that each of these origins stands for."""

    manifest: Path | None = None
    """Manifest Evidence to use as it is."""
    template_rules: tuple[str, ...] | None = None
    """None for all of them."""
    origin: str | None = None
    other_origins: tuple[str, ...] | None = None
    """None for those of the same site."""
    templates: tuple[str, ...] = ()
    names: dict[str, str] = {}
    descriptions: dict[str, str] = {}
    ignore: tuple[str, ...] = ()
    dialects: tuple[str, ...] | None = None
    """Those that may bid. None for all of them."""
    openapi: Path | None = None
    lock: Path | None = None

    state: Path | None = None
    """State Evidence to use as it is."""
    keys: dict[str, str] = {}
    schema: Path | None = None
    rules: Path | None = None
    start_data: Path | None = None
    grow: int | None = None
    """How many rows the start state is to have."""
    writes: Literal["confirmed", "inferred"] = "confirmed"
    max_state_bytes: int | None = None
    ui: bool = False
    """Whether the web interface is kept too."""
    package: Path | None = None
    agent_tasks: int | Path | None = None
    """The bundle's tasks for an agent: how many to generate, or their file."""

    task_count: int = 100
    task_seed: int = 0
    task_start: int | None = None
    """The variation of the recorded state in which generated tasks are set."""
    task_depth: int | None = None
    task_split_by: Literal["row", "composition"] = "row"
    task_distractors: int | None = None

    probes: tuple[Path, ...] = ()
    """A pattern that matched nothing stays here as it was written, so that the gate fails on it."""
    at_least: float | None = None
    false_success: float | None = None

    @property
    def files(self) -> list[Path]:
        """Those that a user may edit."""
        return [*self.captures, *filter(None, (getattr(self, name) for name in FILES))]

    @property
    def is_gated(self) -> bool:
        return bool(self.probes) or self.at_least is not None or self.false_success is not None


def name_from_file(capture: Path) -> str | None:
    """`shop.har` and `shop.capture.json` give `shop`, and `capture.har` gives its folder's name."""
    stem = capture.name.lstrip(".").partition(".")[0]
    if stem.lower() == "capture":
        stem = capture.resolve().parent.name
    letters = "".join(letter for letter in unicodedata.normalize("NFKD", stem) if not unicodedata.combining(letter))
    name = "-".join(re.findall("[a-z0-9]+", letters.lower()))
    return name if _PORTABLE.fullmatch(name) else None


def choose_name(recipe: Recipe, from_origin: str | None) -> str:
    """The user's name for the environment, else the origin's, else the file's."""
    if recipe.name is not None:
        return check_name(recipe.name)
    if name := from_origin or name_from_file(recipe.captures[0]):
        return name
    cause = f"Neither the origin nor the file {recipe.captures[0].name!r} gives the environment a name."
    raise Refusal("authenticate", "invalid_request", cause, f"Pass --name (name= to doit) with {_NAME_RULE}.")


def check_name(name: str) -> str:
    """Return `name` if it can name a folder on every system."""
    if not _PORTABLE.fullmatch(name):
        advice = f"Use {_NAME_RULE}, and no Windows device name."
        raise Refusal("build", "invalid_request", f"{name!r} cannot name an environment.", advice)
    return name


def aliases_in(words: Iterable[str]) -> dict[str, str]:
    """Read words such as `http://localhost:3000=https://shop.example`."""
    aliases: dict[str, str] = {}
    for alias, _, origin in (word.partition("=") for word in words):
        if aliases.setdefault(alias, origin) != origin:
            raise Refusal("inspect", "invalid_request", f"{alias} cannot stand for both {aliases[alias]} and {origin}.")
    return aliases


def expand(folder: Path, patterns: Iterable[str]) -> tuple[Path, ...]:
    """The files that the patterns match, in order. A pattern that matches none stays, and fails where it is read."""
    found = (path for pattern in patterns for path in matches(folder, pattern) or [folder / pattern])
    return tuple(dict.fromkeys(found))


def matches(folder: Path, pattern: str) -> list[Path]:
    pattern = pattern.replace("\\", "/")
    if os.path.isfile(folder / pattern):  # noqa: PTH113 (pathlib raises on a name that is too long)
        return [folder / pattern]
    return [folder / name for name in sorted(glob.glob(pattern, root_dir=folder, recursive=True))]  # noqa: PTH207
