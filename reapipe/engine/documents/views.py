"""An entity's `view_fields`: `[{"tool": "get_notes", "fields": {"title": "Buy…"}}]`."""

from collections.abc import Mapping

from reapipe.engine.documents.checks import MAX_DEPTH, InvalidState, depth, expect, listed
from reapipe.engine.documents.layouts import Layout
from reapipe.jsontext import Json, to_builtins
from reapipe.model.values import ABSENT, as_list, same, text


def with_views(
    entity: dict[str, Json], at: str, layout: Layout, tables: Mapping[str, str | None]
) -> tuple[dict[str, Json], dict[str, dict[str, Json]]]:
    """The entity, and what each tool shows otherwise. A column that only a view gives becomes one of its fields.

    `tables` has the table of each tool that reads one row or lists rows.
    """
    if "view_fields" not in entity or not isinstance(entity["fields"], dict):
        return entity, {}
    table, own, views = layout.table, dict(entity["fields"]), {}
    for pointer, view in listed(entity, at, "view_fields"):
        tool, fields = expect(view, pointer, {"tool", "fields"})["tool"], view["fields"]
        if not isinstance(tool, str) or tables.get(tool) != table.name or tool in views:
            raise InvalidState(f"{pointer}/tool", f"must name a tool that reads or lists {table.name}, and only once")
        if not isinstance(fields, dict) or depth(fields) > MAX_DEPTH:
            raise InvalidState(f"{pointer}/fields", f"must be an object nested at most {MAX_DEPTH} deep")
        if table.stable and text(fields.get(table.key[0], entity["id"])) != entity["id"]:
            raise InvalidState(f"{pointer}/fields", f"may not give the field {table.key[0]} another value")
        lacking = (name for name in layout.columns if name not in own and name not in as_list(entity.get("absent")))
        own |= {name: fields[name] for name in lacking if name in fields and name not in table.references}
        views[tool] = to_builtins({name: it for name, it in fields.items() if not same(own.get(name, ABSENT), it)})
    return entity | {"fields": own}, views
