"""Ask the application what the copy does not know, learn again, and repeat."""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress

from msgspec import Struct

from reapipe.compare import check
from reapipe.episodes.loading import Served
from reapipe.explore.applications import Application
from reapipe.explore.choosing import Agenda, unasked_tools
from reapipe.explore.guard import Forbidden, Permissions
from reapipe.explore.inquiry import Inquiry, Step
from reapipe.explore.questions import Question, questions_for
from reapipe.explore.target import Interrupted, Stopped
from reapipe.explore.tidying import Leftover
from reapipe.explore.trials import try_tables
from reapipe.explore.varying import sure_share
from reapipe.explore.visit import Visit
from reapipe.judge import Score

VERSION = 1
_ROUNDS, _SMALLEST_ROUND, _LARGEST_ROUND = 3, 40, 400
_FEWEST_CALLS = 4
"""With fewer left, a round is not begun."""


class Standing(Struct, frozen=True):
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


class Exploration(Struct, frozen=True):
    """The document that `reapipe explore --json` prints."""

    version: int
    name: str
    calls: int
    rounds: int
    topics: dict[str, int]
    """How many questions were asked on each."""
    before: Standing | None
    after: Standing | None
    """None, like `before`, if the run was stopped."""
    unasked: dict[str, str]
    """The tools that were not called, each with the reason."""
    mark: str
    leftovers: tuple[Leftover, ...]
    stopped: str | None = None
    interrupted: bool = False


class Explorer:
    """`relearn` builds a copy from the captures and the calls so far."""

    def __init__(
        self,
        served: Served,
        application: Application,
        permissions: Permissions,
        on_step: Callable[[Step], None],
        seed: int = 0,
    ) -> None:
        self._first = served
        self._inquiry, self._agenda = Inquiry(served, application, permissions, on_step, seed), Agenda()
        self._size = min(max(application.left // _ROUNDS, _SMALLEST_ROUND), _LARGEST_ROUND)
        self._round, self._topics, self._unasked = 0, Counter[str](), dict[str, str]()
        self._open: list[int] = []

    def run(self, relearn: Callable[[], Served]) -> Exploration:
        served = latest = self._first
        before = after = stop = None
        try:
            while self.ask_round(served):
                self._inquiry.announce("learning")
                if (latest := relearn()).environment.model is None:
                    raise Stopped(f"Nothing could be learned with the new calls. {latest.state.get('message', '')}")
                served = latest if self._serves_as_well(latest) else served
            self._inquiry.announce("measuring")
            before, after = self._standing(self._first, self._open[0]), self._standing(latest, self._open[-1])
        except Stopped as error:
            stop = error
        except KeyboardInterrupt:
            stop = Interrupted("Interrupted.")
        inquiry = self._inquiry
        return Exploration(
            version=VERSION,
            name=self._first.name,
            calls=self._inquiry.calls,
            rounds=self._round,
            topics=dict(self._topics.most_common()),
            before=before,
            after=after,
            unasked=self._unasked,
            mark=inquiry.mark,
            leftovers=tuple(inquiry.leftovers),
            stopped=str(stop) if stop else None,
            interrupted=isinstance(stop, Interrupted),
        )

    def ask_round(self, served: Served) -> bool:
        """Whether anything was asked."""
        inquiry, visit, before = self._inquiry, self._inquiry.visit(served), self._inquiry.calls
        with inquiry.scene(visit):
            if not self._round:
                self._inquiry.announce("reading the lists")
                inquiry.survey.read_lists(visit)
                inquiry.begin_scene()
                self._inquiry.announce("trying a row of each table")
                try_tables(visit)
            questions = self._agenda.open_questions(visit, questions_for(visit))
            self._open.append(len(questions))
            self._unasked = unasked_tools(visit)
            if questions and visit.application.left >= _FEWEST_CALLS:
                self._ask(visit, questions)
        self._round += self._inquiry.calls > before
        return self._inquiry.calls > before

    def _ask(self, visit: Visit, questions: dict[Question, bool]) -> None:
        """The last round takes what a further one would not be worth."""
        rest = visit.application.left - self._size
        for question in self._agenda.in_order(questions):
            self._inquiry.announce(f"round {self._round + 1}, {len(questions)} open questions", question)
            with suppress(Forbidden):
                question.ask(visit)
                self._topics[question.topic.name] += 1
            if self._size / 2 < rest >= visit.application.left - visit.reserve:
                return

    def _serves_as_well(self, served: Served) -> bool:
        """A copy that has lost track of some tool is not asked with, since it could not remove that tool's rows."""
        return len(unasked_tools(self._inquiry.visit(served))) <= len(self._unasked)

    def _standing(self, served: Served, open_questions: int) -> Standing:
        coverage = served.environment.coverage.values()
        sure, score = sure_share(self._inquiry.visit(served)), Score.of(self._inquiry.judged(served))
        recorded = len(self._first.catalog.api.exchanges)
        reproduced = Score.of([step for step in check(served).steps if step.ordinal < recorded]).agreement
        return Standing(
            len(coverage), sum(entry.from_state for entry in coverage), open_questions, sure, reproduced, score
        )
