"""The secrets in a front end's pages and scripts. Replacing them must leave the code able to run.

In `{password: "hunter2"}` the value is a secret. In `{password: form.password}` it is code, and in a bundle
`{password: "Passwort"}` is a label.
"""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, TypeAlias

from reapipe.capture import credentials, randomness, syntaxes, vendors
from reapipe.capture.credentials import Hint
from reapipe.capture.leftovers import unexplained
from reapipe.capture.markup import Markup
from reapipe.capture.occurrences import Occurrence
from reapipe.capture.suspects import Suspects

Language: TypeAlias = Literal["page", "script"]

_QUOTES = ('"', "'", "`")
_NAMED_LITERAL = re.compile(
    r"""(?<![\w-])([\w-]{2,64}+)["']?\ ?[:=]\ ?["'`]((?=[^"'`\s\d]*+\d)[^"'`\s]{6,4096}+)["'`]"""
)
_LONG_LITERAL = re.compile(r"""["'`]((?=[^"'`\s\d]*+\d)[\w.~+/=-]{20,256}+)["'`]""")
_NAME = re.compile(r"[A-Za-z_$][A-Za-z_$.]*")
_HEX = re.compile(r"[0-9a-f-]{24,}")


def language_of(media_type: str) -> Language | None:
    """Styles and the other texts of a front end have no language here: only known secrets are looked for in them."""
    return "page" if "html" in media_type else "script" if re.search("script|json", media_type) else None


def secrets_in(
    text: str, language: Language | None, suspects: Suspects, weakest: Hint = Hint.MAYBE
) -> list[Occurrence]:
    """The values that their names or forms give away. In a page, a name must be at least as telling as `weakest`."""
    if language is None:
        return []
    if language == "page":
        found, tokens = list(_in_page(text, suspects, weakest)), unexplained(text, suspects)
    else:
        found, tokens = list(_in_script(text, suspects)), unexplained(" ".join(_LONG_LITERAL.findall(text)), suspects)
    for key in vendors.keys_among(tokens, text) if tokens else ():
        found += (Occurrence(*place.span(), key) for place in re.finditer(re.escape(key), text))
    return [occurrence for occurrence in found if not suspects.is_cleared(occurrence.value)]


def outside_code(text: str, language: Language | None, occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    """Those that cannot be a name in a program, as a known secret such as `accessToken` can."""
    found = list(occurrences)
    names = [each for each in found if language and _is_name(each.value) and not _is_quoted(text, each)]
    code = Markup(text).scripts if names and language == "page" else [range(len(text))]
    return [each for each in found if not (each in names and any(each.start in part for part in code))]


def _in_page(page: str, suspects: Suspects, weakest: Hint) -> Iterator[Occurrence]:
    scripts = Markup(page).scripts
    for found, hint in suspects.within(page):
        is_code = any(found.start in script for script in scripts) and not _is_literal(page, found, hint)
        if hint >= weakest and not is_code and credentials.could_be_secret(found.value, hint, typed=False):
            yield found


def _in_script(script: str, suspects: Suspects) -> Iterator[Occurrence]:
    """A bundle is mostly libraries, whose many `key`s and `token`s are none of the user's."""
    for found, hint in syntaxes.of_standard_forms(script, at_least=Hint.DECLARED):
        if hint is Hint.SIGNED or _is_drawn(found.value):
            yield found
    for named in _NAMED_LITERAL.finditer(script):
        hint, value = suspects.hint_of(named[1]), named[2]
        is_telling = hint >= Hint.PASSWORD or (hint is Hint.TOKEN and randomness.looks_random(value))
        if is_telling and credentials.could_be_secret(value, hint, typed=False):
            yield Occurrence(*named.span(2), value)


def _is_literal(script: str, found: Occurrence, hint: Hint) -> bool:
    return _is_quoted(script, found) or hint is Hint.SIGNED or _is_drawn(found.value)


def _is_quoted(text: str, found: Occurrence) -> bool:
    return text.endswith((*_QUOTES, "&quot;"), 0, found.start) and text.startswith((*_QUOTES, "\\", "&"), found.end)


def _is_drawn(value: str) -> bool:
    return bool(_HEX.fullmatch(value) or any(randomness.random_tokens(value)))


def _is_name(value: str) -> bool:
    return bool(_NAME.fullmatch(value)) and not _is_drawn(value)
