"""Fit a recorded page for the copy: it runs start.js first, and keeps no rule that its new addresses would break."""

import json
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

from reapipe.capture.markup import Edit, Markup, Tag, edited
from reapipe.jsontext import Json

_INTEGRITY = re.compile(r"(?<=[\s\"'])integrity(?=\s*=)", re.IGNORECASE)
_EARLY_CONTACT = frozenset(("preconnect", "dns-prefetch"))


def without_checks(page: str) -> str:
    """Without its own policy, the digests of files that now hold other addresses, and hints to contact other hosts."""
    return edited(page, (edit for tag in Markup(page).tags for edit in _loosened(page, tag)))


def start_of(page: str) -> int:
    """Where a script runs before any of the page's own, and leaves the doctype first."""
    tags = Markup(page).tags
    opening = [tag.end for tag in tags[:2] if tag.name in ("html", "head")]
    return opening[-1] if opening else tags[0].start if tags else len(page)


def start_script(settings: Json) -> str:
    """No captured text can end the script: `<` is escaped, as is all that is not ASCII."""
    spelt = json.dumps(json.dumps(settings)).replace("<", "\\u003c")
    return f"<script>({_source()})(JSON.parse({spelt}))</script>"


def _loosened(page: str, tag: Tag) -> Iterator[Edit]:
    is_policy = tag.name == "meta" and tag.attributes.get("http-equiv", "").lower() == "content-security-policy"
    if is_policy or (tag.name == "link" and not _EARLY_CONTACT.isdisjoint(tag.attributes.get("rel", "").split())):
        yield Edit(tag.start, tag.end, "")
    elif "integrity" in tag.attributes:
        yield Edit(tag.start, tag.end, _INTEGRITY.sub("data-integrity", page[tag.start : tag.end]))


@cache
def _source() -> str:
    return Path(__file__).with_name("start.js").read_text("ascii")
