"""Send varied calls to the application and to the copy, and measure how often they agree."""

from collections.abc import Sequence
from itertools import count

from msgspec import Struct
from msgspec.structs import asdict

from reapipe.explore.choosing import unasked_tools
from reapipe.explore.driver import Driver
from reapipe.explore.questions import questions_for
from reapipe.explore.run import Ending, Run
from reapipe.explore.varying import varied
from reapipe.judge import Score, Verdict
from reapipe.proportions import wilson_interval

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


class Verification(Ending, frozen=True, kw_only=True):
    """The document that `reapipe verify --json` prints."""

    surveyed: int
    """How many calls brought the rows into step, and are not judged."""
    is_in_step: bool
    """Whether those were enough to read every list."""
    agreement: Agreement
    tools: dict[str, Agreement]
    steps: tuple[Verdict, ...]


def verify(run: Run) -> Verification:
    driver, surveyed = run.driver(run.served), 0
    with run.until_stopped():
        run.begin(driver)
        with run.scene(driver, judged=False):
            run.survey.open_rows(driver)
        surveyed = run.calls
        _play_scenes(run, driver)
    steps = run.verdicts(run.served)
    names = sorted({step.tool for step in steps if step.tool})
    unasked = {tool: cause for tool, cause in unasked_tools(driver).items() if tool not in names}
    return Verification(
        **asdict(run.ending(unasked)),
        surveyed=surveyed or run.calls,
        is_in_step=run.survey.is_whole,
        agreement=Agreement.of(steps),
        tools={name: Agreement.of([step for step in steps if step.tool == name]) for name in names},
        steps=tuple(steps),
    )


def _play_scenes(run: Run, driver: Driver) -> None:
    """Until the budget is spent, or two scenes in a row find nothing to ask."""
    application, questions = run.application, questions_for(driver, by_analogy=False)
    reads, idle = [one for one in questions if driver.guard.only_reads(one.template)], 0
    for turn in count():
        left = application.left
        with run.scene(driver):
            for question in varied(driver, questions if turn % _READS_EVERY else reads, _SCENE):
                run.announce("comparing", question)
        idle = idle + 1 if application.left == left else 0
        if idle > 1:
            return
