"""Write a start state in the forms that start data takes, for the user to edit."""

import csv
import io
from collections.abc import Iterator
from typing import Literal

import msgspec

from reapipe import jsontext
from reapipe.episodes.loading import Served
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT
from reapipe.start_data.cells import Cells, as_text
from reapipe.start_data.files import heading_of
from reapipe.start_data.profiles import Profile, profiles_of


def document_file(served: Served) -> bytes:
    return _json(served.environment.documents.dump(served.start, doubt=False))


def folder_files(served: Served, form: Literal["csv", "json"]) -> Iterator[tuple[str, bytes]]:
    """Each table's file, with its name. What is no list of rows is always JSON."""
    environment = served.environment
    for name, profile in profiles_of(environment, environment.initial).items():
        rows = environment.documents.fields(served.start, name)
        if profile.table.key and form == "csv":
            yield f"{name}.csv", _csv(profile, rows)
        elif profile.table.key or rows:
            headed = [{_heading(profile, column): cell for column, cell in row.items()} for row in rows]
            yield f"{name}.json", _json(headed if profile.table.key else headed[0])


def _heading(profile: Profile, member: str) -> str:
    return heading_of(profile, member) if member in profile.layout.columns else member


def _csv(profile: Profile, rows: list[dict[str, Json]]) -> bytes:
    """With a byte order mark, without which Excel takes UTF-8 for another encoding."""
    names = dict.fromkeys([*profile.layout.columns, *(name for row in rows for name in row)])
    columns, content = [Cells(profile, name) for name in names], io.StringIO()
    writer = csv.writer(content)
    writer.writerow(as_text(_heading(profile, name)) for name in names)
    writer.writerows([cells.write(row.get(cells.column, ABSENT)) for cells in columns] for row in rows)
    return jsontext.well_formed(content.getvalue()).encode("utf-8-sig")


def _json(value: Json) -> bytes:
    return msgspec.json.format(jsontext.dumps(value)) + b"\n"
