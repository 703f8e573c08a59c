"""Ask the application what the copy does not know, learn again, and repeat."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct
from msgspec.structs import asdict

from reapipe.compare import check
from reapipe.episodes.loading import Served
from reapipe.explore.choosing import Agenda, unasked_tools
from reapipe.explore.driver import Driver
from reapipe.explore.questions import Question, questions_for
from reapipe.explore.run import Ending, Run
from reapipe.explore.safety.guard import Forbidden
from reapipe.explore.target import Stopped
from reapipe.explore.varying import sure_share
from reapipe.judge import Score

_ROUNDS, _SMALLEST_ROUND, _LARGEST_ROUND = 3, 40, 400
_FEWEST_CALLS = 4
"""With fewer left, a round is not begun."""


class Figures(Struct, frozen=True):
    """How much a copy knows."""

    tools: int
    from_state: int
    """How many of them answer from the state."""
    open_questions: int
    sure: float
    """The percentage of varied calls that it answers with no doubt."""
    reproduced: float
    """The percentage of the first captures' calls that it gets right."""
    score: Score
    """On the calls of this exploration. The last copy has learned from them."""


class Exploration(Ending, frozen=True, kw_only=True):
    """The document that `reapipe explore --json` prints."""

    rounds: int
    topics: dict[str, int]
    """How many questions were asked on each."""
    before: Figures | None
    after: Figures | None
    """None, like `before`, if the run was stopped."""


class Explorer:
    def __init__(self, run: Run) -> None:
        self._run, self._agenda = run, Agenda(run.served.catalog.api.exchanges)
        self._round_size = min(max(run.application.left // _ROUNDS, _SMALLEST_ROUND), _LARGEST_ROUND)
        self._rounds, self._topics, self._unasked = 0, Counter[str](), dict[str, str]()
        self._open: list[int] = []

    def explore(self, relearn: Callable[[], Served]) -> Exploration:
        """`relearn` builds a copy from the captures and the calls so far."""
        run, before, after = self._run, None, None
        with run.until_stopped():
            served = latest = run.served
            has_asked = self.first_round() or run.calls > 0
            while has_asked:
                run.announce("learning")
                if (latest := relearn()).environment.model is None:
                    raise Stopped(f"Nothing could be learned with the new calls. {latest.state.get('message', '')}")
                served, driver = self._better(served, latest)
                has_asked = self._ask_round(driver)
            run.announce("measuring")
            before, after = self._figures(run.served, self._open[0]), self._figures(latest, self._open[-1])
        topics, ending = dict(self._topics.most_common()), asdict(run.ending(self._unasked))
        return Exploration(**ending, rounds=self._rounds, topics=topics, before=before, after=after)

    def first_round(self) -> bool:
        self._run.begin(driver := self._run.driver(self._run.served))
        return self._ask_round(driver)

    def _ask_round(self, driver: Driver) -> bool:
        """Whether anything was asked."""
        questions, calls = self._agenda.open_questions(driver, questions_for(driver)), self._run.calls
        self._open.append(len(questions))
        self._unasked = unasked_tools(driver)
        if driver.application.left >= _FEWEST_CALLS:
            with self._run.scene(driver):
                self._ask(driver, questions)
        self._rounds += self._run.calls > calls
        return self._run.calls > calls

    def _ask(self, driver: Driver, questions: dict[Question, bool]) -> None:
        for_later = driver.application.left - self._round_size
        is_last = for_later <= self._round_size / 2
        for question in self._agenda.in_order(questions):
            self._run.announce(f"round {self._rounds + 1}, {len(questions)} open questions", question)
            with suppress(Forbidden):
                self._agenda.ask(driver, question)
                self._topics[question.topic.name] += 1
            if not is_last and driver.application.left - driver.reserve <= for_later:
                return

    def _better(self, earlier: Served, latest: Served) -> tuple[Served, Driver]:
        """A copy that has lost track of some tool is not asked with, since it could not remove that tool's rows."""
        driver = self._run.driver(latest)
        if len(unasked_tools(driver)) <= len(self._unasked):
            return latest, driver
        return earlier, self._run.driver(earlier)

    def _figures(self, served: Served, open_questions: int) -> Figures:
        coverage, recorded = served.environment.coverage.values(), len(self._run.served.catalog.api.exchanges)
        return Figures(
            tools=len(coverage),
            from_state=sum(entry.from_state for entry in coverage),
            open_questions=open_questions,
            sure=sure_share(self._run.driver(served)),
            reproduced=Score.of([step for step in check(served).steps if step.ordinal < recorded]).agreement,
            score=Score.of(self._run.verdicts(served)),
        )
