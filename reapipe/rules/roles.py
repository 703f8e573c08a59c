"""Find out what a rule's tool does, by making its recorded calls: whether it writes, and to which table."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec.structs import replace

from reapipe.engine.environment import Environment
from reapipe.engine.scope import Unanswerable
from reapipe.engine.stamps import much_later, stamps_in
from reapipe.engine.state import State
from reapipe.model.coverage import Coverage, Kind
from reapipe.model.exchange import Record
from reapipe.model.routing import match_of
from reapipe.rules.tools import RuledTool


class Role(NamedTuple):
    writes: bool
    kind: Kind
    table: str | None


class Roles:
    def __init__(self, environment: Environment, ruled: Mapping[str, RuledTool]) -> None:
        self._environment, self._seen = environment, defaultdict[str, Counter[Role]](Counter)
        self.stamps: dict[tuple[str, str], None] = {}
        """The tables and columns that rules fill from the clock or with a new token."""
        for starting, records in environment.captures():
            self._play(starting, records, ruled)

    def _play(self, environment: Environment, records: Sequence[Record], ruled: Mapping[str, RuledTool]) -> None:
        state, tools = environment.initial, {o: tool for tool in environment.tools for o in tool.records}
        for record in records:
            if (tool := tools.get(record.ordinal)) is None:
                continue
            match = match_of(tool, record.request.path)
            if tool.name not in ruled:
                state = environment.answer(state, record.request, match)[1]
                continue
            with suppress(Unanswerable):
                answer, after, searched = ruled[tool.name].run(environment, state, record.request, match)
                if answer.response.status < 400:
                    self._seen[tool.name].update(self._changes(state, after) or self._reads(searched))
                if after is not state:
                    again, later = environment.answer(much_later(state), record.request, match)
                    if again.response.status == answer.response.status:  # Or else something has expired.
                        self.stamps |= dict.fromkeys(stamps_in(environment.compiler.tables, after, later))
                state = after

    def of(self, entry: Coverage) -> Coverage:
        """The coverage of a tool that a rule has replaced. If none of its calls succeeded, it stays as it was."""
        if not (seen := self._seen[entry.tool]):
            return entry
        role = max(seen, key=lambda role: (role.writes, "document" not in role.kind, seen[role]))
        method = self._environment.recordings.of[entry.tool][0].request.method
        if not role.writes and method in ("PUT", "PATCH", "DELETE"):  # The application's does write.
            return entry
        return replace(entry, writes=role.writes, kind=role.kind, table=role.table)

    def _changes(self, before: State, after: State) -> list[Role]:
        return [
            Role(
                True,
                "document-write" if not table.key else "delete" if not new else "update" if old else "create",
                name,
            )
            for name, table in self._environment.compiler.tables.items()
            for old, new in after.tables[name].differences(before.tables[name])[:1]
        ]

    def _reads(self, searched: Mapping[str, bool]) -> Iterator[Role]:
        tables = self._environment.compiler.tables
        for name, many in searched.items():
            yield Role(False, "document" if not tables[name].key else "list" if many else "item", name)
        yield Role(False, "document", None)
