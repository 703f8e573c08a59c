"""Turn a file's bytes into text, as whichever editor or recorder saved it."""

import codecs
import math
from collections.abc import Iterable, Iterator

OPENING_BYTES = 16
"""How much of a stream tells its encoding. JSON opens in ASCII, and a longer sample could end inside a character."""

_ENCODINGS = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "utf_32_le", "utf_32_be", "cp1252"]
_PREFERRED = {"utf_8": 2, "cp1252": 1}
"""Readings that win, highest first, unless they hold a NUL: that is how UTF-16 and UTF-32 look when misread."""
_STRAY_BYTES = "reapipe.stray-bytes"


def decode(data: bytes) -> str:
    """A whole file's text, without a BOM and with Unix line ends. Raises UnicodeError if it is not text."""
    text = data.decode(_encoding_of(data))
    return text.lstrip("\ufeff").rstrip("\x1a").replace("\r\n", "\n").replace("\r", "\n")


def as_utf8(opening: bytes, rest: Iterable[bytes]) -> Iterator[bytes]:
    """A stream as UTF-8 without a BOM, in pieces. Raises UnicodeError if it does not open as text.

    Only UTF-16 and UTF-32 are converted. Other bytes pass unchanged, for `from_utf8` to read.
    """
    encoding = _encoding_of(opening)
    if encoding in ("utf_8", "cp1252"):
        yield opening.removeprefix(codecs.BOM_UTF8)
        yield from rest
    else:
        decoder = codecs.getincrementaldecoder(encoding)("replace")
        yield decoder.decode(opening).encode()
        yield from (decoder.decode(piece).encode() for piece in rest)


def from_utf8(data: bytes) -> str:
    """Part of a stream as text. A stray byte counts as Windows-1252, and leaves the UTF-8 around it as it is."""
    return data.decode("utf-8", _STRAY_BYTES)


def _encoding_of(data: bytes) -> str:
    from charset_normalizer import from_bytes  # slow to import, and a build with nothing to do reads no text

    # Code looks messy beside prose, so no reading is ruled out for that. Tidiness only breaks a tie.
    matches = from_bytes(data, cp_isolation=_ENCODINGS, steps=1, threshold=math.inf, preemptive_behaviour=False)
    best = max(matches, key=lambda match: _PREFERRED.get(match.encoding, 0) * ("\0" not in str(match)), default=None)
    if best is None:
        raise UnicodeError("it is not UTF-8, UTF-16, UTF-32 or Windows-1252 text")
    return best.encoding


def _as_windows_1252(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error(_STRAY_BYTES, _as_windows_1252)
