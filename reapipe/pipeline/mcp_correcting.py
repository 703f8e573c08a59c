"""The tools of `reapipe mcp` with which a coding agent corrects a copy: check it, look closer, edit, check again."""

import inspect
from collections.abc import Callable, Iterator
from textwrap import indent
from typing import Annotated

from msgspec.structs import replace
from pydantic import Field

from reapipe import jsontext
from reapipe.compare.steps import Playback
from reapipe.jsontext import Json
from reapipe.migration.saved import shown_rows
from reapipe.mistakes import unknown
from reapipe.pipeline.cache import Cache
from reapipe.pipeline.edits import checked
from reapipe.pipeline.job import Job
from reapipe.pipeline.mcp_parts import BuilderTool, CopyTool
from reapipe.refusal import Refusal
from reapipe.report.lines import as_text
from reapipe.report.schema import schema_text
from reapipe.report.tables import columns
from reapipe.rules.calls import ApiError, Call, Reply
from reapipe.rules.registry import Rules
from reapipe.rules.state import Row, State, Table


class CheckCopy(CopyTool):
    """Say how many of a capture's own calls its copy reproduces, and what causes the others to differ.

    Given a schema or rules, `edit` also lists the records that their last edit fixed, and those that it broke.
    """

    tool_name = "check_environment"

    show: Annotated[int, Field(ge=0, description="How many causes to give.")] = 10

    def run(self, cache: Cache) -> Json:
        found = checked(Job(self.recipe(cache), cache))
        causes = found.causes[: self.show]
        cited = {example.ordinal for cause in causes for example in cause.examples}
        steps = tuple(step for step in found.steps if step.ordinal in cited)
        return jsontext.to_builtins(replace(found, causes=causes, steps=steps))


class ReadRecords(CopyTool):
    """Give some recorded calls in full, as a rule sees them, each with the application's reply and the copy's."""

    tool_name = "read_environment_records"

    records: Annotated[list[float], Field(min_length=1, max_length=20, description="Ordinals, as a check cites them.")]

    def run(self, cache: Cache) -> Json:
        return jsontext.to_builtins({"steps": Playback(self.served(cache)).steps(self.records)})


class ReadSchema(CopyTool):
    """Give the inferred tables, keys and references as commented TOML. Lines that you correct make a schema file."""

    tool_name = "read_environment_schema"

    def run(self, cache: Cache) -> Json:
        return {"toml": schema_text(self.served(cache))}


class ReadRows(CopyTool):
    """Give a table's columns and rows, as a rule sees them. Without `table`, count the rows of each."""

    tool_name = "read_environment_rows"

    table: Annotated[str | None, Field(description="The table's name.")] = None
    before_record: Annotated[float | None, Field(description="As they were before this call. Default: at first.")] = (
        None
    )
    offset: Annotated[int, Field(ge=0, description="How many rows to skip.")] = 0
    limit: Annotated[int, Field(ge=1, le=200, description="How many rows to give.")] = 20

    def run(self, cache: Cache) -> Json:
        served = self.served(cache)
        environment, tables = served.environment, served.environment.compiler.tables
        state = environment.initial if self.before_record is None else Playback(served).state_before(self.before_record)
        if self.table is None:
            return {"tables": {name: rows.count() for name, rows in state.tables.items()}}
        if self.table not in tables:
            raise Refusal(self.tool_name, "invalid_request", unknown("table", self.table, tables))
        rows = shown_rows(environment, state)[self.table]
        return {
            "columns": as_text(columns(tables[self.table]), 120),
            "total": len(rows),
            "rows": jsontext.to_builtins(list(rows.values())[self.offset :][: self.limit]),
        }


class ReadManual(BuilderTool):
    """Say how to write a rules file: Python that computes a column, or wraps, replaces or adds a tool."""

    tool_name = "read_rules_manual"

    def run(self, cache: Cache) -> Json:
        return {
            "text": "\n".join(
                line for kind in (Rules, Call, Reply, ApiError, State, Table, Row) for line in _documented(kind)
            )
        }


def _documented(kind: type) -> Iterator[str]:
    """A class's docstring, and the signature and docstring of each public member."""
    yield f"reapipe.{kind.__name__}{_signature(kind) if kind.__module__ == Reply.__module__ else ''}"
    yield indent(inspect.getdoc(kind) or "", "    ")
    for name, member in vars(kind).items():
        if not name.startswith("_") and (callable(member) or isinstance(member, property)):
            yield f"    .{name}{_signature(member) if callable(member) else ''}"
            yield indent(inspect.getdoc(member) or "", " " * 8)


def _signature(function: Callable[..., object]) -> str:
    parameters = inspect.signature(function).parameters.values()
    bare = [parameter.replace(annotation=parameter.empty) for parameter in parameters if parameter.name != "self"]
    return str(inspect.Signature(bare))


CORRECTING = (CheckCopy, ReadRecords, ReadSchema, ReadRows, ReadManual)
