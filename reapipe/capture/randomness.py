"""Telling a value that was drawn at random from words, and from the digests and UUIDs that only look so."""

import base64
import re
from collections.abc import Iterator

from reapipe.capture.occurrences import Occurrence
from reapipe.model.uuids import UUID

TOKEN = re.compile(
    r"(?<![\w/.:%\\+-])[A-Za-z0-9+][A-Za-z0-9+/]{31,}+={0,2}(?![\w.-])"
    r"|(?:(?<![\w%\\~+.-])|(?<=%[0-9A-F]{2})|(?<=\\[nrt]))[\w~+.-]{16,}+={0,2}",
    re.ASCII,
)
"""A stretch that could be one key: base64, or what a URL takes as one segment."""
WORD = re.compile(r"""(?<![^\s"'`:>(])[A-Za-z0-9][\w!#$%*+?@^~-]{7,31}+(?=[.,;]?(?:[\s"'`<)]|$))""", re.ASCII)
"""A stretch of running text or of a command that could be one password."""
RUN = re.compile(r"[A-Za-z0-9]{9,}")
"""A token without one is never random."""

_BASE64 = re.compile(r"[A-Za-z0-9+/_-]{11,}+={0,2}")
_READABLE = re.compile(r"[^\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]+")
_MIXED = re.compile(r"(?=.*\d)(?=.*[a-z]).*[A-Z]")
_NUMBERED_NAME = re.compile(r"[a-z]?(?>[A-Z]?[a-z]{3,}|[A-Z]{2,}(?![a-z])|[A-Za-z]?\d+[A-Za-z]?(?![^_-])|[_-])+")
_SHORT_KEY = re.compile(r"[A-Za-z0-9]{8,15}")
_FILE_NAME = re.compile(r"\.[a-z]\w{1,4}$")
_ONE_VALUE = re.compile(r"[\w+/=.:|~-]{16,}", re.ASCII)
_LABELLED_DIGEST = re.compile(r"(?:[A-Z][A-Za-z.-]*[a-z]\.|(?:sha|md)\d+[:-])[0-9a-f]{32,}")
_DIGEST = re.compile(rf"{UUID.pattern}|(?<![^/.])[0-9a-f_-]+(?![^/.])", re.IGNORECASE)
_STRETCH = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")
_CAMEL_CASE = re.compile(r"[a-z]*+(?>([A-Z][a-z]{2,}+|A[nst]|B[ey]|I[dfnst]|No|O[fnr]|To|Up)*)\d{0,4}")


def looks_random(value: str) -> bool:
    """Whether a value could have been drawn. This is lenient, for use where a name already points to a secret."""
    if not _ONE_VALUE.fullmatch(value) or _FILE_NAME.search(value) or _LABELLED_DIGEST.fullmatch(value):
        return False
    runs = (run for run in RUN.findall(value) if len(run) >= 12)
    has_long_run = any(not run.isdigit() and not is_camel_case(run) for run in runs)
    return has_long_run or _is_noise(value) or bool(UUID.fullmatch(value))


def random_tokens(text: str) -> Iterator[re.Match[str]]:
    """The tokens of a text that are random with no name to say so: neither words, nor a digest, nor encoded text."""
    for found in TOKEN.finditer(text):
        token = found[0].rstrip(".")
        if _is_noise(_DIGEST.sub("", token)) and not _FILE_NAME.search(token) and not _LABELLED_DIGEST.fullmatch(token):
            yield TOKEN.match(text, found.start(), found.start() + len(token)) or found


def is_short_key(text: str) -> bool:
    """Whether a few letters and digits are mixed as no name is: `q7Zk2Lw9`, but not `oauth2callback`."""
    if not _SHORT_KEY.fullmatch(text) or is_camel_case(text):
        return False
    stretches = _STRETCH.findall(text)
    return len(stretches) >= 3 and len(text) <= 3 * len(stretches)


def passwords_in(text: str) -> Iterator[re.Match[str]]:
    """The words of a text that mix both cases with digits, as passwords must and names do not."""
    return (word for word in WORD.finditer(text) if _MIXED.match(word[0]) and not _NUMBERED_NAME.fullmatch(word[0]))


def grouped_keys(text: str) -> Iterator[re.Match[str]]:
    """Short groups of one length that mix letters with digits: `a1b2-c3d4-e5f6`, but not `PROJ-1234`."""
    for found in re.finditer(r"(?<![\w/.-])[A-Za-z0-9]{4,6}(?:-[A-Za-z0-9]{4,6}){1,11}(?![\w/-])", text):
        groups = found[0].split("-")
        mixed = sum(not group.isalpha() and not group.isdigit() for group in groups)
        if len(set(map(len, groups))) == 1 and mixed >= min(len(groups) - 1, 2):
            yield found


def is_camel_case(run: str) -> bool:
    return _CAMEL_CASE.fullmatch(run) is not None


def decoded(text: str) -> str | None:
    """What a text says, if it is the base64 of readable text."""
    if not _BASE64.fullmatch(text):
        return None
    try:
        plain = base64.urlsafe_b64decode(text.rstrip("=") + "==").decode()
    except ValueError:
        return None
    return plain if _READABLE.fullmatch(plain) else None


def encoded_in(text: str) -> list[Occurrence]:
    """The base64 of readable text, as the whole of a text or as tokens within it, each with what it says."""
    if plain := decoded(text):
        return [Occurrence(0, len(text), plain)]
    if len(text) <= 16 or not RUN.search(text):
        return []
    return [Occurrence(*token.span(), plain) for token in TOKEN.finditer(text) if (plain := decoded(token[0]))]


def _is_noise(text: str) -> bool:
    """Random characters change class every two or so, as in `q7Zk2Lw9`. Random letters of one case lack vowels."""
    runs = [run for run in RUN.findall(text) if not run.isdigit()]
    lengths = [len(stretch) for run in runs for stretch in _STRETCH.findall(run)]
    if (short := sum(length <= 2 for length in lengths)) >= 3 and short >= 0.4 * len(lengths):
        return sum(map(len, runs)) >= 14 and not all(map(is_camel_case, runs))
    return any(
        len(run) >= 20 and (run.isupper() or (run.islower() and sum(map(run.count, "aeiouy")) < 0.3 * len(run)))
        for run in runs
    )
