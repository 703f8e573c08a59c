"""The keys that a pipeline file may have, and their types."""

from typing import Annotated, Literal

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError
from pydantic_core import ErrorDetails

from reapipe.jsontext import Json
from reapipe.mistakes import Mistake, unknown

_Strings = Annotated[list[str], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
_Percent = Annotated[float, Field(ge=0, le=100)]


class _Environment(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    capture: _Strings = []
    captures: _Strings = []
    name: str | None = None
    out: str | None = None
    package: str | None = None
    agent_tasks: Annotated[int, Field(ge=0)] | str | None = None
    writes: Literal["confirmed", "inferred"] = "confirmed"
    max_state_bytes: Annotated[int, Field(ge=1024)] | None = None
    ui: bool = False
    keep_secrets: bool = False
    secret: _Strings = []
    not_secret: _Strings = []
    anonymise: bool = False
    capture_timeout_ms: Annotated[int, Field(gt=0, lt=2**31)] | None = None
    template_rules: _Strings | None = None
    origin: str | None = None
    other_origins: _Strings | None = None
    templates: _Strings = []
    ignore: _Strings = []
    dialects: _Strings | None = None
    names: dict[str, str] = {}
    descriptions: dict[str, str] = {}
    keys: dict[str, str] = {}
    aliases: dict[str, str] = {}
    openapi: str | None = None
    lock: str | None = None
    schema_file: str | None = Field(None, alias="schema")  # BaseModel has a `schema` of its own.
    rules: str | None = None
    start_data: str | None = None
    grow: Annotated[int, Field(ge=1)] | None = None
    task_count: Annotated[int, Field(ge=1)] = 100
    task_seed: int = 0
    task_start: int | None = None
    task_depth: Annotated[int, Field(ge=1, le=6)] | None = None
    task_split_by: Literal["row", "composition"] = "row"
    task_distractors: Annotated[int, Field(ge=0)] | None = None
    probes: _Strings = []
    at_least: _Percent | None = None
    false_success: _Percent | None = None


class _File(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    version: Literal[1] = 1
    environment: Annotated[
        list[_Environment], BeforeValidator(lambda value: [value] if isinstance(value, dict) else value)
    ] = []


def environments(document: Json) -> list[dict[str, Json]]:
    """Each declared environment with every key filled in, or a Mistake that lists the faults."""
    try:
        return [entry.model_dump(by_alias=True) for entry in _File.model_validate(document).environment]
    except ValidationError as error:
        raise Mistake(error.errors()[0]["loc"], " ".join(map(_problem, error.errors()))) from error


def _problem(error: ErrorDetails) -> str:
    *table, key = (part + 1 if isinstance(part, int) else part for part in error["loc"])
    place = " ".join(map(str, table))
    if error["type"] != "extra_forbidden":
        return f"{place} {key}: {error['msg']}.".lstrip()
    if not table and key in _keys(_Environment):
        return f"{key} belongs under an [[environment]] line."
    return f"{place}: " * bool(table) + unknown("key", str(key), _keys(_Environment if table else _File))


def _keys(model: type[BaseModel]) -> list[str]:
    return [field.alias or name for name, field in model.model_fields.items()]
