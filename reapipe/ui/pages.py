"""Tell the shell of a single-page application from a page that the server rendered with its data."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from reapipe.capture.markup import Markup
from reapipe.capture.occurrences import Finder
from reapipe.model.program import Model
from reapipe.ui.fetched import Fetched, as_text

_MOST_WORDS, _MOST_LINKS = 80, 7
"""What a shell may show, such as a menu or an apology for failing to load."""
_WORD = re.compile(r"[\w+=-]+")
_SIGN_IN = re.compile(r"(log|sign)[-_]?(in|on|out|off|up)\b", re.IGNORECASE)


class Verdict(NamedTuple):
    is_shell: bool
    holds_data: bool


def is_sign_in(address: str) -> bool:
    return bool(_SIGN_IN.search(address.partition("?")[0]))


def is_sign_out(path: str) -> bool:
    return (found := _SIGN_IN.search(path)) is not None and found[2].lower() in ("out", "off")


def verdicts(fetched: Sequence[Fetched], model: Model | None) -> Iterator[Verdict]:
    """One for each asset. A page may be both: a shell whose scripts hold the data of its first view."""
    known = _labels(model)
    labels, paths_of = Finder(known), defaultdict[str, set[str]](set)
    bodies = {body for asset, body, _ in fetched if body and "html" in asset.media_type}
    markups = {body: (Markup(page := as_text(body)), _outline(page)) for body in bodies}
    for asset, body, _ in fetched:
        if body in markups:
            paths_of[markups[body][1]].add(_outline(asset.path))
    # The one page of an application whose rows come from its API may well hold all its menus and dialogs.
    is_alone = bool(known) and len({markups[body][1] for a, body, _ in fetched if body and a.kind == "page"}) == 1
    for asset, body, _ in fetched:
        if body not in markups:
            yield Verdict(False, False)
            continue
        markup, outline = markups[body]
        shown, code = " ".join(markup.shown), markup.code
        links = sum(tag.name == "a" for tag in markup.tags)
        is_full = asset.kind == "page" and not is_alone and (len(shown.split()) > _MOST_WORDS or links > _MOST_LINKS)
        shows_rows, holds_rows = _has_rows(shown, labels), _has_rows(code, labels)
        is_for_its_path = holds_rows and re.search(rf"\b{re.escape(asset.path.rpartition('/')[2] or '//')}\b", code)
        is_own = (shows_rows or is_full or bool(is_for_its_path)) and len(paths_of[outline]) == 1
        runs = any(tag.name == "script" for tag in markup.tags)
        asks_password = any(tag.attributes.get("type") == "password" for tag in markup.tags)
        is_shell = asset.kind == "page" and runs and not (is_own or asks_password)
        yield Verdict(is_shell, (is_own and not asks_password) or shows_rows or holds_rows)


def _outline(text: str) -> str:
    """Without the nonces, tokens, times and ids by which two loads of one shell differ."""
    return _WORD.sub(lambda word: "" if any(map(str.isdigit, word[0])) else word[0], text)


def _has_rows(text: str, labels: Finder) -> bool:
    """One word may be chance."""
    found = {label.value for label in labels.find(text)}
    return len(found) > 1 or any(not label.isalpha() for label in found)


def _labels(model: Model | None) -> set[str]:
    tables = [table for table in (model.tables if model else ()) if table.key and table.label]
    labels = (row.get(table.label or "") for table in tables for row in table.rows)
    return {label for label in labels if isinstance(label, str)}
