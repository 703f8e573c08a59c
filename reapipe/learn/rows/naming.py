"""Every table gets its name here."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence

from reapipe.learn.rows.drafts import TableDraft
from reapipe.learn.schema import Decider


def name_table(usual: str, origins: Sequence[str], others: Iterable[TableDraft], decider: Decider) -> str:
    """The name that the user gave a table, else the one that it had before, else the usual one, numbered if taken.

    `origins` are the places in answers, or the part of a route, that the table comes from.
    """
    taken, given = {table.name for table in others}, decider.all_fixed("homes")
    homes = [name for origin in origins for name in decider.fixed("homes", origin) or () if name not in taken]
    former = [name for origin in origins for name in decider.fixed("names", origin) or () if name not in taken | given]
    votes = Counter(homes or former or [fresh_name(usual, taken | given | decider.all_fixed("names"))])
    name = max(votes, key=votes.__getitem__)
    for origin in origins:
        decider.note("names", origin, (name,))
    return name


def fresh_name(name: str, taken: Collection[str]) -> str:
    return next(n for n in (name, *(f"{name}_{number}" for number in range(2, len(taken) + 3))) if n not in taken)
