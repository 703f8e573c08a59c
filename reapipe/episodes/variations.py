"""What seeds and grown states share: the words that vary a text, and which rows belong together.

A seed's state follows from these, and task files rest on that state. So the words and their order must stay.
"""

import re

from reapipe.model.program import Table
from reapipe.model.values import Row, text

WORDS = (
    "alder", "amber", "aspen", "atlas", "basalt", "beacon", "birch", "bramble", "canyon", "cedar", "cinder", "clover",
    "cobalt", "comet", "copper", "coral", "delta", "ember", "falcon", "fern", "fjord", "garnet", "glacier", "harbor",
    "hazel", "heron", "indigo", "island", "juniper", "kestrel", "lagoon", "larch", "linden", "lumen", "maple",
    "meadow", "mesa", "nimbus", "north", "oasis", "ochre", "orchid", "osprey", "pebble", "pine", "prairie", "quartz",
    "raven", "ridge", "river", "saffron", "sierra", "slate", "sorrel", "spruce", "summit", "thistle", "tundra",
    "umber", "valley", "walnut", "willow", "yarrow", "zephyr",
)  # fmt: skip
PROSE = re.compile(r"[^\W\d_][^<{]*\s[^<{]*")
_NAME = re.compile(r"(?P<stem>(?:[\w-]+/)*[^\W\d][\w-]*)(?P<ending>\.[A-Za-z]\w*)?")
EMAIL = re.compile(r"(?P<stem>[\w.+-]+)(?P<ending>@[\w.-]+)")


def with_word(value: str, word: str, *, is_name: bool) -> str:
    """`Fix login` gives `Fix login (Amber)`, and `notes.md` gives `notes-amber.md`. Codes and dates stay."""
    if PROSE.fullmatch(value) or (is_name and value.istitle()):
        return f"{value.rstrip('.')} ({word.title()})"
    if parts := EMAIL.fullmatch(value) or (_NAME.fullmatch(value) if is_name else None):
        return f"{parts['stem']}-{word}{parts['ending'] or ''}"
    return value


def owners_of(table: Table, row: Row) -> dict[str, str]:
    """The rows whose deletion would delete this one, by table."""
    owning = ((column, to) for column, to in table.references.items() if to.on_delete == "cascade" and column in row)
    return {to.table: text(row[column]) for column, to in owning if to.table != table.name}
