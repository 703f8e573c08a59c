"""What a build added to its lock, and which names it could not keep as they were."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from reapipe.catalog import Catalog
from reapipe.manifest.api import Api
from reapipe.manifest.lock.document import Lock
from reapipe.manifest.lock.routes import Route
from reapipe.manifest.lock.tables import locked_origins
from reapipe.manifest.lock.tools import successors
from reapipe.model.tools import Tool
from reapipe.model.words import listed

Reason = Literal["merged", "gained-parameter", "lost-parameter", "dialect", "withheld", "gone"]


class Loss(Struct, frozen=True):
    kind: Literal["tool", "table"]
    name: str
    reason: Reason
    message: str
    successors: tuple[str, ...] = ()
    """What has its calls or its rows now."""
    callable: bool = False


class Changes(Struct, frozen=True):
    added: dict[str, list[str]]
    """The new `tools` and `tables`, and the new `arguments` of other tools, each as `tool.argument`."""
    not_kept: tuple[Loss, ...]


def changes(before: Lock, after: Lock, catalog: Catalog) -> Changes:
    """A name that was gone and has come back counts as added."""
    tools = {name for name, tool in before.tools.items() if tool.status != "gone"}
    tables = {name for name, table in before.tables.items() if table.status != "gone"}
    added = {
        "tools": sorted(name for name, tool in after.tools.items() if tool.status != "gone" and name not in tools),
        "arguments": [
            f"{name}.{argument}"
            for name in sorted(tools)
            for argument in sorted(_arguments(after, name) - _arguments(before, name))
        ],
        "tables": sorted(name for name, table in after.tables.items() if table.status != "gone" and name not in tables),
    }
    return Changes(added, (*_lost_tools(before, after, catalog), *_lost_tables(before, after, catalog.api)))


def _arguments(lock: Lock, tool: str) -> set[str]:
    return {name for names in lock.tools[tool].arguments.values() for name in names.values()}


def _lost_tools(before: Lock, after: Lock, catalog: Catalog) -> Iterator[Loss]:
    by_name = {tool.locked.name: tool for tool in (*catalog.api.tools, *catalog.api.former) if tool.locked}
    for name, was in sorted(before.tools.items()):
        if (status := after.tools[name].status) in (was.status, "served"):
            continue
        if status == "gone":
            yield Loss("tool", name, "gone", f"No capture has {was.route} any more. The name stays reserved.")
        elif status == "withheld":
            yield Loss("tool", name, "withheld", "The captures no longer confirm what it writes, so it is not served.")
        else:
            yield _replaced(name, by_name[name], before, catalog)


def _replaced(name: str, tool: Tool, before: Lock, catalog: Catalog) -> Loss:
    heirs = successors(tool, catalog.api.tools)
    fellows = [
        other.name
        for other in catalog.api.tools
        if other is not tool and other.locked and other.locked.name in before.tools
        if other in heirs or (other.is_replaced and successors(other, heirs))
    ]
    reason: Reason
    if not tool.is_replaced:
        reason, cause = "dialect", "A dialect now reads its calls"
    elif not any(Route.of(heir).covers(Route.of(tool)) for heir in heirs):
        reason, cause = "lost-parameter", "Its path lost a parameter, so it takes only the recorded values there"
    elif fellows:
        reason, cause = "merged", f"It and {listed(fellows, 3)} became one tool"
    else:
        reason, cause = "gained-parameter", "Its path gained a parameter"
    names, is_served = tuple(heir.name for heir in heirs), tool.name in catalog
    outcome = "It stays, and is answered by" if is_served else "It is withheld, as is"
    return Loss("tool", name, reason, f"{cause}. {outcome} {listed(names, 3)}.", names, is_served)


def _lost_tables(before: Lock, after: Lock, api: Api) -> Iterator[Loss]:
    gone = sorted(name for name, was in before.tables.items() if was.status != after.tables[name].status == "gone")
    now, then = (locked_origins(lock, api) if gone else {} for lock in (after, before))
    for name in gone:
        if heirs := tuple(sorted(other for other in now if other != name and set(now[other]) & set(then[name]))):
            yield Loss(
                "table", name, "merged", f"Its rows are now in {listed(heirs, 3)}. The name stays reserved.", heirs
            )
        else:
            yield Loss("table", name, "gone", "No answer is taken for its rows any more. The name stays reserved.")
