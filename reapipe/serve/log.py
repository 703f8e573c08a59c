"""The server's log, on stderr: sentences for a person at a terminal, and JSON lines for anything else."""

import json
import logging
import sys
from collections.abc import Iterator
from contextlib import contextmanager


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {"level": record.levelname.lower(), "msg": record.getMessage(), **getattr(record, "facts", {})}
        return json.dumps(line | ({"error": self.formatException(record.exc_info)} if record.exc_info else {}))


class _Sentences(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        facts = "".join(f"\n  {name}: {fact}" for name, fact in getattr(record, "facts", {}).items())
        text = super().format(record) + facts
        return "".join(letter if letter.isprintable() or letter == "\n" else ascii(letter)[1:-1] for letter in text)


@contextmanager
def logging_to_stderr(level: str, *, as_json: bool) -> Iterator[None]:
    """Our own lines from `level` up, and our libraries' warnings."""
    handler = logging.StreamHandler(sys.stderr)
    handler.setFormatter(_JsonLines() if as_json or not sys.stderr.isatty() else _Sentences())
    handler.setLevel(level.upper())
    logging.getLogger("reapipe.serve").setLevel(level.upper())
    logging.root.addHandler(handler)
    try:
        yield
    finally:
        logging.root.removeHandler(handler)
