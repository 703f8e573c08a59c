"""The pipeline logs its warnings, and this shows them."""

import logging

from reapipe.cli.text.terminal import tell


class _Warnings(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(f"warning: {record.getMessage()}")


_WARNINGS = _Warnings(logging.WARNING)


def show_warnings() -> None:
    """From now on, print what the pipeline logs, such as a damaged cache entry, on stderr."""
    logging.getLogger("reapipe.pipeline").addHandler(_WARNINGS)
