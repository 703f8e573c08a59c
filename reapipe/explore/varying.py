"""Calls as a user might make them: mostly reads and sound writes, and now and then a mistake. Doubt has no say."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from contextlib import suppress

from reapipe.explore.choosing import doubts_of
from reapipe.explore.driver import Driver
from reapipe.explore.questions import Question, Topic, questions_for
from reapipe.explore.safety.guard import Forbidden

_SAMPLE = 200


def varied(driver: Driver, questions: Sequence[Question], calls: int) -> Iterator[Question]:
    """Ask questions at random until they have taken so many calls. Each is given before it is asked."""
    by_topic: dict[Topic, list[Question]] = defaultdict(list)
    for question in (question for question in questions if question.topic.share):
        by_topic[question.topic].append(question)
    until = driver.application.left - calls
    while by_topic and driver.application.left > until:
        (topic,) = driver.random.choices([*by_topic], [topic.share for topic in by_topic])
        yield (question := driver.random.choice(by_topic[topic]))
        left = driver.application.left
        with suppress(Forbidden):
            question.ask(driver)
        if driver.application.left == left:
            by_topic[topic].remove(question)
        if not by_topic[topic]:
            del by_topic[topic]


def sure_share(driver: Driver) -> float:
    """The percentage of varied calls that the copy answers with no doubt. Nothing is sent."""
    trial = driver.rehearsal()
    for _ in varied(trial, questions_for(trial, by_analogy=False), _SAMPLE):
        pass
    return 100 * sum(not doubts_of(answer, trial) for answer in trial.predictions) / max(len(trial.predictions), 1)
