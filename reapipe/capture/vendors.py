"""The formats of vendors' keys, from the rules of MongoDB's Kingfisher. Only its scanner is used, which is offline.

Loading the rules takes most of a second, and several the first time, so they are asked only about a random token
that nothing else explains.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from kingfisher_sdk import Scanner

_PUBLIC = re.compile(r"-(id|pub|public)\b")
"""In the id of a rule for the half of a credential that is no secret."""
_OPENING = r"""(?x)(?: \(\?i\) | \\b | \((?!\?) | \(\?: )*?
        (?P<prefix> (?: [\w~:-] | \\\. | \[[a-z]+\] | \(\?:[\w|\[\]-]+\) )+ )
        \)? (?: \(\?i[:)] | \(\?:\w+\)\? | \(\?:-? )? (?: \[(?:[A-Za-z0-9\[]|\\w) | \\[wd] )"""
"""The start of a rule's pattern, where that is fixed text before a run of characters: `\\b(npm_[a-z0-9]{36})`."""


def keys_among(tokens: list[str], text: str) -> Iterator[str]:
    """The keys in a text that are, or hold, one of its random tokens."""
    scanner, _ = _rules()
    # Most rules want a space or a quote after a key, so each token also stands on a line of its own.
    for finding in scanner.scan("\n".join([text, *tokens]).encode(errors="replace")):
        if finding.visible and not _PUBLIC.search(finding.rule_id):
            secret = finding.secret
            held = [token for token in tokens if token in secret or secret in token]
            is_one_value = held and secret in text and not re.search(r"\s|://", secret)
            yield from [secret] if is_one_value else held


def has_vendors_prefix(token: str) -> bool:
    """Whether a token opens as some vendor's keys do. That outlasts a change of their length or alphabet."""
    prefix = found[0] if (found := _rules()[1].match(token)) else ""
    return len(prefix) >= (4 if prefix.isalnum() else 3) and len(token) - len(prefix) >= 16


@cache
def _rules() -> tuple["Scanner", re.Pattern[str]]:
    from kingfisher_sdk import Rules, Scanner

    rules = Rules()
    secret = (rule["id"] for rule in rules.metadata() if rule["visible"] and not _PUBLIC.search(rule["id"]))
    prefixes = {found["prefix"] for rule in secret if (found := re.match(_OPENING, rules.detail(rule)["pattern"]))}
    return Scanner(rules, base64=False), re.compile("|".join(sorted(prefixes, key=lambda text: (-len(text), text))))
