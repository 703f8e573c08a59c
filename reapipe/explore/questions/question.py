"""A question: a few calls that would settle one thing that the capture leaves open."""

from collections.abc import Callable
from hashlib import sha256
from typing import NamedTuple

from reapipe.explore.calls import Call, Slot, Template
from reapipe.explore.driver import Driver
from reapipe.jsontext import Json
from reapipe.model.values import ABSENT


class Topic(NamedTuple):
    name: str
    urgency: float
    """How early `explore` asks it."""
    share: float = 0
    """About what percentage of `verify`'s calls it takes."""
    is_always_open: bool = False
    """Whether the copy cannot tell that it does not know, so that it is asked even without a doubt."""
    is_plain: bool = False
    """Whether its call is like the recorded one, so that any doubt counts, and not only one that a change brings."""


class Question(NamedTuple):
    topic: Topic
    template: Template
    about: str
    ask: Callable[[Driver], object]
    """Raises Forbidden if it cannot be asked. It gives True if it has shown a guessed cell to be wrong."""

    @property
    def key(self) -> tuple[str, str, str]:
        """The same in every round."""
        return self.topic.name, self.template.tool.name, self.about

    @property
    def digest(self) -> str:
        """Its key may quote a row, so this is what a recording keeps."""
        return sha256(repr(self.key).encode()).hexdigest()[:10]


Choose = Callable[[Driver, Call], Json]


def changing(topic: Topic, template: Template, slot: Slot, value: Json | Choose, about: str = "") -> Question:
    """The question of what happens to a sound call with one value changed, or left out if that is ABSENT."""

    def ask(driver: Driver) -> None:
        call = driver.draft(template)
        chosen = value(driver, call) if callable(value) else value
        changed = (
            call.without(slot.pointer)
            if chosen is ABSENT and not template.writes
            else call.with_value(slot.pointer, chosen)
        )
        driver.ask(changed if topic.is_plain else changed.odd_in(slot), faulty=not topic.is_plain)

    return Question(topic, template, f"{slot} {about}".strip(), ask)
