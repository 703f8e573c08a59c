"""Send varied calls to the application and to the copy, and measure how often they agree."""

from collections.abc import Callable, Sequence
from itertools import count

from msgspec import Struct

from reapipe.episodes.loading import Served
from reapipe.explore.applications import Application
from reapipe.explore.choosing import unasked_tools
from reapipe.explore.guard import Permissions
from reapipe.explore.inquiry import Inquiry, Step
from reapipe.explore.questions import questions_for
from reapipe.explore.target import Interrupted, Stopped
from reapipe.explore.tidying import Leftover
from reapipe.explore.trials import try_tables
from reapipe.explore.varying import varied
from reapipe.explore.visit import Visit
from reapipe.judge import Score, Verdict
from reapipe.proportions import wilson_interval

VERSION = 1
_SCENE = 24
"""About so many calls follow each other before the copy's rows are brought into step again."""
_READS_EVERY = 4
"""One scene in so many makes no write."""


class Agreement(Struct, frozen=True):
    score: Score
    low: float
    high: float
    """A 95% interval for the percentage that agrees."""

    @classmethod
    def of(cls, steps: Sequence[Verdict]) -> "Agreement":
        score = Score.of(steps)
        low, high = wilson_interval(score.agreement / 100, score.steps)
        return cls(score, 100 * low, 100 * high)


class Verification(Struct, frozen=True):
    """The document that `reapipe verify --json` prints."""

    version: int
    name: str
    calls: int
    surveyed: int
    """How many of them brought the rows into step, and are not judged."""
    is_in_step: bool
    """Whether those were enough to read every list."""
    agreement: Agreement
    tools: dict[str, Agreement]
    steps: tuple[Verdict, ...]
    unasked: dict[str, str]
    mark: str
    leftovers: tuple[Leftover, ...]
    stopped: str | None = None
    interrupted: bool = False


def verify(
    served: Served, application: Application, permissions: Permissions, on_step: Callable[[Step], None], seed: int = 0
) -> Verification:
    inquiry = Inquiry(served, application, permissions, on_step, seed)
    visit, stop, surveyed = inquiry.visit(served), None, 0
    try:
        inquiry.announce("reading the lists")
        with inquiry.scene(visit):
            inquiry.survey.read_lists(visit)
            try_tables(visit)
        with inquiry.scene(visit):
            inquiry.survey.open_rows(visit)
        surveyed = inquiry.calls
        _play_scenes(inquiry, visit)
    except Stopped as error:
        stop = error
    except KeyboardInterrupt:
        stop = Interrupted("Interrupted.")
    steps = inquiry.judged(served, slice(2, None))
    names = sorted({step.tool for step in steps if step.tool})
    return Verification(
        version=VERSION,
        name=served.name,
        calls=inquiry.calls,
        surveyed=surveyed,
        is_in_step=inquiry.survey.is_whole,
        agreement=Agreement.of(steps),
        tools={name: Agreement.of([step for step in steps if step.tool == name]) for name in names},
        steps=tuple(steps),
        unasked=unasked_tools(visit),
        mark=inquiry.mark,
        leftovers=tuple(inquiry.leftovers),
        stopped=str(stop) if stop else None,
        interrupted=isinstance(stop, Interrupted),
    )


def _play_scenes(inquiry: Inquiry, visit: Visit) -> None:
    """Until the budget is spent, or two scenes in a row find nothing to ask."""
    application, questions = inquiry.application, questions_for(visit, by_analogy=False)
    reads, idle = [one for one in questions if visit.guard.only_reads(one.template)], 0
    for turn in count():
        left = application.left
        with inquiry.scene(visit):
            for question in varied(visit, questions if turn % _READS_EVERY else reads, _SCENE):
                inquiry.announce("comparing", question)
        idle = idle + 1 if application.left == left else 0
        if idle > 1:
            return
