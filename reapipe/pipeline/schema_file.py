"""Read the user's schema file, and learn a model that follows it."""

import tomllib
from collections.abc import Iterator
from contextlib import nullcontext
from pathlib import Path
from typing import Annotated, Literal

from msgspec.structs import replace
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, JsonValue, ValidationError

from reapipe.jsontext import Json
from reapipe.learn.correction import KEYS, learn_as_told
from reapipe.learn.locked_names import Origins
from reapipe.manifest.api import Api
from reapipe.mistakes import Mistake, located, reading, text_of, toml_line, unknown
from reapipe.model.program import Model, OnDelete
from reapipe.model.schema_lines import Line, Place
from reapipe.pipeline.recipe import Recipe
from reapipe.refusal import Refusal

_Name = Annotated[str, Field(min_length=1)]
_Names = Annotated[list[_Name], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)


class _Error(_Part):
    status: Annotated[int, Field(ge=200, le=599)]
    body: JsonValue = None


class _Member(_Part):
    references: _Name | Literal[False] = Field(False, description='"table", "table.column" or false')
    choices: list[str | bool | int | float] = Field([], description="a list of texts, numbers or booleans")
    required: bool = False
    unique: bool | Annotated[list[_Name], Field(min_length=1)] = Field(False, description="true, false or some columns")
    read_only: bool = False
    choices_error: _Error | None = None
    required_error: _Error | None = None
    unique_error: _Error | None = None


class _Column(_Member):
    on_delete: OnDelete = "clear"
    stored: bool = True


class _Table(_Part):
    key: _Names = []
    shown_by: Annotated[_Names, Field(min_length=1)] = []
    merge: _Names = []
    columns: dict[str, _Column] = {}


class _Tool(_Part):
    reads: bool = False
    members: dict[str, _Member] = {}


class _File(_Part):
    version: Literal[1] = 1
    tables: dict[str, _Table] = {}
    tools: dict[str, _Tool] = {}


def learn_corrected(api: Api, recipe: Recipe, locked: Origins | None) -> Model:
    """Learn with a recipe's `schema` and `keys`. A line that the capture contradicts gets its number."""
    file = recipe.schema
    text = text_of("state", file) if file else ""
    with located("state", file) if file else nullcontext():
        declared = _lines(text, file) if file else {}
        try:
            model = learn_as_told(api.plain, api.operations, declared, recipe.keys, locked)
        except Mistake as mistake:
            if mistake.place == KEYS:
                raise Refusal("state", "configuration_invalid", str(mistake), "Correct `keys`.") from mistake
            raise

    def numbered(line: Line) -> Line:
        return replace(line, number=toml_line(text, line.place)) if line.against and line.place in declared else line

    return replace(model, schema=tuple(replace(each, lines=tuple(map(numbered, each.lines))) for each in model.schema))


def _lines(text: str, file: Path) -> dict[Place, Json]:
    with reading("state", file):
        document = tomllib.loads(text)
    try:
        checked = _File.model_validate(document).model_dump(exclude_unset=True, exclude={"version"})
    except ValidationError as error:
        raise _mistake(error) from error
    return dict(_flattened(checked, ()))


def _flattened(part: Json, at: Place) -> Iterator[tuple[Place, Json]]:
    if isinstance(part, dict) and len(at) < 5:
        for name, inner in part.items():
            yield from _flattened(inner, (*at, name))
    else:
        yield at, part


def _mistake(error: ValidationError) -> Mistake:
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    place = first["loc"]
    if first["type"] == "extra_forbidden":
        parts = (_File, _Table, _Column, _Error) if place[0] == "tables" else (_File, _Tool, _Member, _Error)
        return Mistake(place, unknown("key", str(place[-1]), parts[len(place) // 2].model_fields))
    if len(place) > 4 and (field := _Member.model_fields.get(str(place[4]))) and field.description:
        return Mistake(place, f"{place[4]} must be {field.description}.")
    problem = "Input should be a table" if first["type"] in ("model_type", "dict_type") else first["msg"]
    return Mistake(place, f"{'.'.join(map(str, place[:6]))}: {problem}.")
