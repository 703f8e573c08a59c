"""Output that is safe to show: captured text never reaches a terminal as a control sequence."""

import re
import sys
from typing import TextIO

import msgspec

_CONTROLS = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with control and direction characters spelled out. Tabs and line feeds stay."""
    return _CONTROLS.sub(lambda match: match[0].encode("unicode_escape").decode(), text)


def say(text: str = "") -> None:
    """Print a result, on stdout."""
    _write(sys.stdout, text)


def tell(text: str = "") -> None:
    """Print progress, a warning or a refusal, on stderr."""
    _write(sys.stderr, text)


def print_json(document: object) -> None:
    """Print a document on stdout, in UTF-8 whatever the locale. It may hold Structs."""
    sys.stdout.flush()
    sys.stdout.buffer.write(msgspec.json.format(msgspec.json.encode(document, enc_hook=str)) + b"\n")
    sys.stdout.buffer.flush()


def _write(stream: TextIO, text: str) -> None:
    encoding = stream.encoding or "utf-8"
    print(printable(text).encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
