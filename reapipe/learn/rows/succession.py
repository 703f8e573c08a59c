"""Which row an identity means at some time. It passes on at a gap between captures, and when a key is reused."""

from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Generic, Protocol, TypeVar


class Holder(Protocol):
    identity: str
    during: range
    is_heir: bool

    @property
    def since(self) -> int: ...

    @property
    def is_known(self) -> bool: ...


H = TypeVar("H", bound=Holder)


@dataclass(eq=False, repr=False, kw_only=True)
class Succession(Generic[H]):
    """A table's rows, by identity and in turn."""

    entities: list[H] = field(default_factory=list)
    by_identity: dict[str, H] = field(default_factory=dict)
    """The earliest row that has each identity."""
    successors: dict[str, list[H]] = field(default_factory=dict)
    """The rows that have it in later captures, or that took it over from a deleted row."""
    gaps: Sequence[int] = ()
    """The times at which later captures begin, for as long as its rows are not yet split there."""

    def replace_rows(self, entities: list[H]) -> None:
        """After rows were split or joined at a gap between captures."""
        self.entities = sorted(entities, key=lambda entity: entity.during.start)
        self.by_identity, self.successors = {}, {}
        for entity in self.entities:
            if self.by_identity.setdefault(entity.identity, entity).during != entity.during or entity.is_heir:
                self.successors.setdefault(entity.identity, []).append(entity)

    def capture_at(self, time: int) -> int:
        return bisect_right(self.gaps, time)

    def row_at(self, identity: str, time: int, seen: int | None = None) -> H | None:
        """The row with an identity in the capture of this time, or else in the nearest before it.

        Of several that had it in turn, the one that had it at this time, or when a reference to it was `seen`.
        """
        if identity not in self.successors:
            return self.by_identity.get(identity)
        first, seen = self.by_identity[identity], time if seen is None else seen
        begun = (row for row in self.successors[identity] if row.during.start <= time and row.is_known)
        holders = (row for row in begun if not row.is_heir or row.since <= seen)
        return max((first, *holders), key=lambda row: (time in row.during and row.is_known, row.since))
