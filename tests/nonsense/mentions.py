"""Where names stand inside texts: in lists of fields, in filters, in cursors and in error messages."""

import base64
import re

from tests.nonsense.calls import parse

_PATH = r"[A-Za-z_]\w*(?:\.\w+)*"
_KEYWORD = r"(?i:asc|desc|and|or|not|true|false|null)\b"
_FIELD = rf"(?<![\w.@])(?!{_KEYWORD})(?P<path>{_PATH})"
_ITEM = rf"[-+ ]?{_PATH}(?:[ :](?i:asc|desc))?"
_OPERATOR = r"""\s*(?::(?!/)|[!<>=~])|\s+[A-Za-z]+\s+(?:['"(\d]|true|false|null)"""

LIST = re.compile(rf"{_ITEM}(?:,{_ITEM})*", re.ASCII)
"""The whole of a value such as `title asc`, `-due,id` or `count.posts`."""
LISTED = re.compile(_FIELD, re.ASCII)
TESTED = re.compile(rf"""'[^']*'|"[^"]*"|(?<!\w-){_FIELD}(?={_OPERATOR})""", re.ASCII)
"""The left side of a test such as `status:draft` or `name LIKE 'a%'`. A quotation matches with no `path`."""
QUOTED = re.compile(
    r"""
      ^ \w+ $                                 # title, and nothing else
    | (?<=['"`\[]) \w+ (?=['"`\]])            # 'title', [Title]
    | (?<=[$/]) \w+ | (?<=(?<!\w)\.) \w+      # $title, #/properties/title, .Title
    | (?:(?<=[\[(])|(?<=,\ )) \w+ (?=:)       # [id: 3, index: 4]
    | \b \w+ (?=[=\[])                        # id=3, posts[0]
    | \b [A-Za-z]*[a-z] (?:_|[A-Z]) \w+       # due_on, dueOn
    """,
    re.VERBOSE | re.ASCII,
)
"""A word of a message that is not written as prose."""


def fields(pattern, text):
    """The steps of each field that `LISTED` or `TESTED` finds."""
    return [match["path"].split(".") for match in pattern.finditer(text) if match["path"]]


def opened(cursor):
    """The JSON text in a cursor of padded base64, or None."""
    try:
        text = base64.b64decode(cursor, validate=True).decode() if cursor.startswith("eyJ") else ""
    except ValueError:
        return None
    return text if isinstance(parse(text), dict) else None


def within_cursor(cursor, rewrite):
    text = opened(cursor)
    return base64.b64encode(rewrite(text).encode()).decode() if text else cursor
