"""Hold a capture's calls against the limits on their number and their bodies.

Parsed JSON takes many times the memory of its text. So once a capture proves large, all of it is measured without
parsing or keeping a body, and one that is too large is refused before the work is spent.
"""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from reapipe.capture import bodies
from reapipe.capture.calls import Call
from reapipe.capture.container import open_container
from reapipe.capture.downloads import Downloads
from reapipe.capture.entry import Entry, LeftOut
from reapipe.capture.limits import Limits, exceeded
from reapipe.capture.stream import entries

_LARGE_SHARE = 1 / 32
"""Of the limit on bodies."""


class Tally:
    def __init__(self, path: Path, limits: Limits, checkpoint: Callable[[], None]) -> None:
        self._path, self._limits, self._checkpoint = path, limits, checkpoint
        self._calls = self._bytes = 0
        self._may_survey = path.is_file()  # A pipe can be read only once.

    def add(self, call: Call) -> None:
        """Count a call, or refuse the capture."""
        self._calls, self._bytes, limits = self._calls + 1, self._bytes + call.size, self._limits
        if self._calls > limits.records:
            raise exceeded(f"{self._path} has more than the limit of {limits.records:,} API calls")
        if self._bytes > limits.kept_bytes:
            raise exceeded(f"{self._path} has more than the limit of {limits.kept_bytes:,} bytes of API bodies")
        if self._may_survey and self._bytes > limits.kept_bytes * _LARGE_SHARE:
            self._may_survey = False
            self._survey()

    def _survey(self) -> None:
        whole, downloads = Tally(self._path, self._limits, self._checkpoint), Downloads(self._limits)
        whole._may_survey = False
        with open_container(self._path, self._limits) as container:
            for raw in entries(container, self._limits):
                self._checkpoint()
                with suppress(LeftOut):
                    whole.add(Entry(raw, container).call(self._limits, downloads, bodies.skim))
                del raw
