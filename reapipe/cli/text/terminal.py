"""Print text, tables and JSON. Control characters in text are spelled out, so a capture cannot steer the terminal."""

import json
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TextIO

import msgspec

from reapipe import jsontext
from reapipe.printable import printable
from reapipe.refusal import file_refusal


def say(text: str = "") -> None:
    """Print a result, on stdout."""
    _write(sys.stdout, text)


def tell(text: str = "") -> None:
    """Print progress, a warning or a refusal, on stderr."""
    _write(sys.stderr, text)


def print_json(document: object) -> None:
    """Print a document on stdout, in UTF-8 whatever the locale. It may hold Structs."""
    try:
        encoded = msgspec.json.encode(document, enc_hook=_spelt)
    except UnicodeEncodeError:  # A path whose bytes are not UTF-8.
        encoded = json.dumps(msgspec.to_builtins(document, enc_hook=str)).encode()
    else:
        encoded = msgspec.json.format(encoded)
    print_bytes(encoded + b"\n")


def _spelt(value: object) -> object:
    return jsontext.spelt(value) if isinstance(value, jsontext.LongDecimal) else str(value)


def print_bytes(content: bytes) -> None:
    """Print a file's bytes on stdout, as they are."""
    with _printing(sys.stdout):
        sys.stdout.flush()
        sys.stdout.buffer.write(content)
        sys.stdout.buffer.flush()


def table(rows: Sequence[Sequence[object]]) -> list[str]:
    """One line for each row, with the columns aligned."""
    cells = [[printable(str(cell)).replace("\n", "\\n") for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return ["  ".join(map(str.ljust, row, widths)).rstrip() for row in cells]


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


def _write(stream: TextIO, text: str) -> None:
    encoding = getattr(stream, "encoding", None) or "utf-8"  # doit's capturing stream has none.
    with _printing(stream):
        stream.write(printable(text).encode(encoding, "backslashreplace").decode(encoding) + "\n")
        stream.flush()


@contextmanager
def _printing(stream: TextIO) -> Iterator[None]:
    """Ignore a broken pipe, so that `| head` neither stops a build nor changes its exit status.

    A result that cannot be written, as to a file on a full disk, is refused.
    """
    try:
        yield
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        if stream is sys.stdout and not isinstance(error, BrokenPipeError):
            raise file_refusal("output", "Cannot write to stdout", error) from error
