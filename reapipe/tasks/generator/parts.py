"""What a maker gives: one part of a task."""

from typing import NamedTuple

from reapipe.episodes.task import Kind


class Part(NamedTuple):
    kind: Kind
    shape: str
    """How it is composed, such as `delete(each(blank, has))`."""
    text: str
