"""Tell the parts of a line of explanation apart, so that a page can colour them."""

import re
from collections.abc import Iterator
from typing import get_args

from reapipe.model.expressions import Reason

_OPENERS = (
    "call|create|let|when|otherwise|always|insert|update|delete|for|answer|fail|header|take from|parse|filter|keep"
    "|order by|or by|direction|limit|offset|start after|start at|shape|key|stored|without"
)
_JOINERS = "if|else|and|or|not|in|for|by|into|per|but|unless asked for|descending|is sent|is absent|as above"
_KINDS = {
    "text": r'"(?:\\.|[^"\\])*"',
    "doubt": rf"(?<![\w.])(?:{'|'.join(get_args(Reason))})(?=\()",
    "shape": r"<[\w.~-]+>",
    "keyword": rf"^(?:{_OPENERS})(?= (?!=)|$)|(?<=[ (])(?:{_JOINERS})(?=[ ),]|$)",
    "request": r"(?<![\w.])(?:path|query|body|header)\.[\w.$*-]+",
    "literal": r"(?<![\w.~])(?:-?\d+(?:\.\d+)?|true|false|null|absent|now)\b",
}
_TOKEN = re.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in _KINDS.items()))


def tokens(code: str) -> Iterator[tuple[str | None, str]]:
    """The whole text in pieces, each with its kind if it has one."""
    end = 0
    for match in _TOKEN.finditer(code):
        yield None, code[end : match.start()]
        yield match.lastgroup, match[0]
        end = match.end()
    yield None, code[end:]
