"""The secrets in a front end's pages and scripts. Replacing them must leave the markup whole and the code able to run.

In `{password: "oak7tree"}` the value is a secret. In `{password: form.password}` it is code, and in a bundle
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

_QUOTE = r"""\\?["'`]"""
_NAMED_LITERAL = re.compile(
    rf"""(?<![\w-]) (?P<name>[\w-]{{2,64}}+) (?:{_QUOTE}\]?)? \s{{0,40}}+ (?P<joint>[:=,]) \s{{0,40}}+
        (?={_QUOTE} (?P<value>[^"'`\s\\]{{1,4096}}+) {_QUOTE})""",
    re.VERBOSE,
)
_LONG_LITERAL = re.compile(rf"{_QUOTE}((?=[\w.~+/=-]{{0,255}}?\d)[\w.~+/=-]{{20,256}}+)(?={_QUOTE})")
_OPENED = re.compile(r"""(["'`]|&quot;)$""")
_CLOSED = re.compile(r"""["'`\\&]""")
_NAME = re.compile(r"[A-Za-z_$][A-Za-z_$.]*")
_HEX = re.compile(r"[0-9a-f-]{24,}")
_STYLE_CLASS = re.compile(r"_[A-Za-z]+_[a-z0-9]{5}_\d+|[A-Za-z]+_[A-Za-z]+__[\w-]{5}")
"""As CSS modules name one: `{secret: "_secret_5yjmx_70"}`."""
_OF_A_SESSION = re.compile("auth|sess", re.IGNORECASE)


def language_of(media_type: str) -> Language | None:
    """A front end's JSON files count as scripts. Its styles and other files have no language here."""
    return "page" if "html" in media_type else "script" if re.search("script|json", media_type) else None


def secrets_in(
    text: str, language: Language | None, suspects: Suspects, weakest: Hint = Hint.MAYBE
) -> list[Occurrence]:
    """The values that their names, their forms or the user give away. `weakest` is the least telling name in a page."""
    found, tokens = [suspect.occurrence for suspect in suspects.with_secret_openings(text)], []
    if language == "page":
        found += _in_page(text, suspects, weakest)
        tokens = unexplained(text, suspects)
    elif language == "script":
        found += _in_script(text, suspects)
        tokens = unexplained(" ".join(_LONG_LITERAL.findall(text)), suspects)
    for key in vendors.keys_among(tokens, text) if tokens else ():
        found += (Occurrence(*place.span(), key) for place in re.finditer(re.escape(key), text))
    return [occurrence for occurrence in found if not suspects.is_cleared(occurrence.value)]


def outside_code(text: str, language: Language | None, occurrences: Iterable[Occurrence]) -> list[Occurrence]:
    """Those that cannot be a name in a program, as a known secret such as `accessToken` can."""
    found, whole = list(occurrences), range(len(text))
    names = {each for each in found if language and _is_name(each.value) and not _is_quoted(text, each, whole)}
    if names and language == "page":
        markup = Markup(text)
        names = {each for each in names if markup.part_at(each.start).kind in ("code", "tag")}
    return [each for each in found if each not in names]


def _in_page(page: str, suspects: Suspects, weakest: Hint) -> Iterator[Occurrence]:
    markup = Markup(page)
    for found, hint in suspects.within(page.replace("`", '"')):
        kind, span = markup.part_at(found.start)
        is_value = kind != "tag" and found.end <= span.stop and (kind != "code" or _is_literal(page, found, hint, span))
        if is_value and hint >= weakest and credentials.could_be_secret(found.value, hint, typed=False):
            yield found
    for span in (span for kind, span in markup.parts if kind == "code"):
        for start, end, value in _in_script(page[span.start : span.stop], suspects):
            yield Occurrence(span.start + start, span.start + end, value)


def _in_script(script: str, suspects: Suspects) -> Iterator[Occurrence]:
    """A bundle is mostly libraries, whose many `key`s and `token`s are none of the user's."""
    for found, hint in syntaxes.of_standard_forms(script, at_least=Hint.PASSWORD):
        if (
            hint is Hint.SIGNED
            or _is_drawn(found.value)
            or (hint is Hint.PASSWORD and _is_like_a_password(found.value))
        ):
            yield found
    for named in _NAMED_LITERAL.finditer(script):
        name, value = named["name"], named["value"]
        if suspects.declared(name) is Hint.DECLARED or (_is_like_a_password(value) and _is_telling(named, suspects)):
            yield Occurrence(*named.span("value"), value)


def _is_telling(named: re.Match[str], suspects: Suspects) -> bool:
    """After a comma, as in `setItem("token", "…")`, may also come the next item of a list."""
    hint, value = suspects.hint_of(named["name"]), named["value"]
    if _STYLE_CLASS.fullmatch(value):
        return False
    if hint >= Hint.PASSWORD and named["joint"] != ",":
        return credentials.could_be_secret(value, hint, typed=False)
    return (hint >= Hint.LIKELY or bool(hint and _OF_A_SESSION.search(named["name"]))) and randomness.looks_random(
        value
    )


def _is_literal(page: str, found: Occurrence, hint: Hint, code: range) -> bool:
    """A quoted name, as in `{token: "access_token"}`, says where the token is."""
    is_text = _is_quoted(page, found, code) and (hint >= Hint.PASSWORD or not _is_name(found.value))
    return is_text or hint is Hint.SIGNED or _is_drawn(found.value)


def _is_quoted(text: str, found: Occurrence, code: range) -> bool:
    opened = _OPENED.search(text, max(found.start - len("&quot;"), code.start), found.start)
    return bool(opened and _CLOSED.match(text, found.end, code.stop))


def _is_like_a_password(value: str) -> bool:
    """A label has no digit, and a template's gap is code."""
    return len(value) >= 6 and any(map(str.isdigit, value)) and not re.search(r"\$\{|[()]", value)


def _is_drawn(value: str) -> bool:
    return bool(_HEX.fullmatch(value) or any(randomness.random_tokens(value)))


def _is_name(value: str) -> bool:
    return bool(_NAME.fullmatch(value)) and not _is_drawn(value)
