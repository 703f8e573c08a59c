"""`reapipe.load`: the way in from Python."""

import os
from collections.abc import Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from reapipe.catalog import MAX_RESULT_BYTES, Answers
from reapipe.engine.environment import Writes
from reapipe.environment import Environment
from reapipe.episodes.loading import Served, load_bundle

_File = str | os.PathLike[str]


def load(
    source: _File,
    *,
    name: str | None = None,
    writes: Writes | None = None,
    include: Sequence[str] = (),
    exclude: Sequence[str] = (),
    answers: Answers = "plain",
    max_result_bytes: int = MAX_RESULT_BYTES,
    strict: bool = False,
    anonymise: bool = False,
    cache: _File | None = None,
    max_state_bytes: int | None = None,
    allow_rules: bool = False,
    aliases: Mapping[str, str] | None = None,
    openapi: _File | None = None,
    lock: _File | None = None,
    schema: _File | None = None,
    rules: _File | None = None,
    start_data: _File | None = None,
    grow: int | None = None,
    ui: bool = False,
) -> Environment:
    """Load a bundle, or build a capture through the cache. The options are those of `reapipe serve`."""
    open_source: Callable[..., Served] = load_bundle
    corrections: dict[str, Any] = {
        "aliases": aliases and dict(aliases),
        "openapi": openapi,
        "lock": lock,
        "schema": schema,
        "rules": rules,
        "start_data": start_data,
        "grow": grow,
    }
    if not (path := Path(source)).is_dir() or any(corrections.values()):
        from reapipe.pipeline.sources import resolve  # a bundle loads without the pipeline

        open_source = partial(resolve, cache=Path(cache) if cache else None, **corrections)
    served = open_source(
        path,
        name=name,
        writes=writes,
        include=include,
        exclude=exclude,
        max_state_bytes=max_state_bytes,
        anonymise=anonymise,
        allow_rules=allow_rules,
        ui=ui,
    )
    catalog = served.catalog.presented(answers=answers, limit=max_result_bytes)
    return Environment(replace(served, catalog=catalog).with_strict(strict))
