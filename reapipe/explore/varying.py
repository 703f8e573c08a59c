"""Calls as a user might make them: mostly reads and sound writes, and now and then a mistake. Doubt has no say."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from reapipe.explore.choosing import doubts_of
from reapipe.explore.driver import Driver
from reapipe.explore.questions import Question, Topic, questions_for
from reapipe.explore.safety.guard import Forbidden

_SAMPLE = 200
_JITTER = 3
"""About how many calls a question takes. Each topic's turn is put off by up to so many, so that the order varies."""


class Mix:
    """Gives each topic its share of the calls, and each of a topic's questions a turn before any has a second.

    Independent draws would leave some tools out, and make the figure swing with how many mistakes were drawn.
    """

    def __init__(self, driver: Driver) -> None:
        self._driver = driver
        self._turns = {
            one: driver.random.random() for one in questions_for(driver, by_analogy=False) if one.topic.share
        }
        self._calls = dict.fromkeys((question.topic for question in self._turns), 0)

    def ask(self, calls: int, *, only_reads: bool = False) -> Iterator[Question]:
        """Ask until so many calls are made, or nothing can be asked. Each question is given before it is asked."""
        driver, until = self._driver, self._driver.asked + calls
        offered = [one for one in self._turns if not only_reads or driver.guard.only_reads(one.template)]
        while offered and (asked := driver.asked) < until:
            yield (question := self._next(offered))
            self._turns[question] += 1
            with suppress(Forbidden):
                question.ask(driver)
            self._calls[question.topic] += driver.asked - asked
            if driver.asked == asked:
                offered.remove(question)

    def _next(self, offered: Sequence[Question]) -> Question:
        def due(topic: Topic) -> float:
            return (self._calls[topic] + _JITTER * self._driver.random.random()) / topic.share

        topic = min(dict.fromkeys(question.topic for question in offered), key=due)
        return min((question for question in offered if question.topic is topic), key=self._turns.__getitem__)


def sure_share(driver: Driver) -> float:
    """The percentage of varied calls that the copy answers with no doubt. Nothing is sent."""
    trial = driver.rehearsal()
    for _ in Mix(trial).ask(_SAMPLE):
        pass
    return 100 * sum(not doubts_of(answer, trial) for answer in trial.predictions) / max(len(trial.predictions), 1)
