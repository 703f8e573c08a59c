"""Lines of an explanation, which a terminal and a page each lay out in their own way."""

import re
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import NamedTuple

from reapipe.model.exchange import Ordinal

_MOST_RUNS = 8


class Line(NamedTuple):
    code: str = ""
    note: str = ""
    depth: int = 0


def indented(lines: Iterable[Line]) -> Iterator[Line]:
    return (line._replace(depth=line.depth + 1) for line in lines)


def cite(records: Iterable[Ordinal]) -> str:
    """`records 2, 6, 33-44`, or nothing when there are none."""
    ordinals = sorted(set(records))
    runs = [[n for _, n in run] for _, run in groupby(enumerate(ordinals), lambda pair: pair[1] - pair[0])]
    shown = ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs[:_MOST_RUNS])
    left = sum(map(len, runs[_MOST_RUNS:]))
    return f"record{'s' * (len(ordinals) > 1)} {shown}{f' and {left} more' * bool(left)}" if ordinals else ""


def as_text(lines: Iterable[Line], width: int) -> str:
    """A note stands after its code where there is room, and otherwise above it."""
    rows = []
    for code, note, depth in lines:
        margin, remark = "    " * depth, f"# {note}" if note else ""
        if len(whole := margin + "  ".join(filter(None, (code, remark)))) <= width:
            rows.append(whole.replace("\n", "\\n").rstrip())
        else:
            rows += _wrap(remark, margin, margin + "# ", width) + _wrap(code, margin, margin + "      ", width)
    return "\n".join(rows)


def _wrap(text: str, first: str, later: str, width: int) -> list[str]:
    """Break after commas where that is possible, and otherwise at spaces."""
    phrases = re.split(r"(?<=,) ", text.replace("\n", "\\n"))
    pieces = [piece for phrase in phrases for piece in (phrase.split(" ") if len(phrase) > width // 2 else [phrase])]
    rows = [first + pieces[0]]
    for piece in pieces[1:]:
        if len(rows[-1]) + len(piece) < width:
            rows[-1] += f" {piece}"
        else:
            rows.append(later + piece)
    return rows if text else []
