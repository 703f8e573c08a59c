"""Send varied calls to the application and to the copy, and measure how often they agree."""

from collections.abc import Sequence
from itertools import cycle, islice

from msgspec import Struct
from msgspec.structs import asdict

from reapipe.explore.choosing import unasked_tools
from reapipe.explore.driver import Driver
from reapipe.explore.run import Ending, Run
from reapipe.explore.varying import Mix
from reapipe.judge import Score, Verdict
from reapipe.proportions import wilson_interval

_STRETCH = 24
"""About so many calls follow each other before the copy's rows are brought into step again."""
_STRETCHES = 4
"""The most in one scene. One in so many only reads."""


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

    unjudged: int
    """How many calls brought the rows into step, made rows to ask about, or removed them."""
    is_in_step: bool
    """Whether the budget was enough to read every list."""
    agreement: Agreement
    tools: dict[str, Agreement]
    steps: tuple[Verdict, ...]


def verify(run: Run) -> Verification:
    driver = run.driver(run.served)
    with run.until_stopped():
        run.begin(driver)
        with run.scene(driver, judged=False):
            run.survey.open_rows(driver)
        _play_scenes(run, driver)
    steps = run.verdicts(run.served)
    names = sorted({step.tool for step in steps if step.tool})
    unasked = {tool: cause for tool, cause in unasked_tools(driver).items() if tool not in names}
    return Verification(
        **asdict(run.ending(unasked)),
        unjudged=run.calls - run.judged_calls,
        is_in_step=run.survey.is_whole,
        agreement=Agreement.of(steps),
        tools={name: Agreement.of([step for step in steps if step.tool == name]) for name in names},
        steps=tuple(steps),
    )


def _play_scenes(run: Run, driver: Driver) -> None:
    """Until the budget is spent. A scene ends early once a mistake is accepted, so that odd data does not linger."""
    mix, calls = Mix(driver), None
    turns = cycle([True, *[False] * (_STRETCHES - 1)])
    while calls != (calls := run.calls):
        with run.scene(driver):
            accepted_mistakes = driver.accepted_mistakes
            for only_reads in islice(turns, _STRETCHES):
                driver.begin_stretch(judged=True)
                for question in mix.ask(_STRETCH, only_reads=only_reads):
                    if driver.accepted_mistakes > accepted_mistakes:
                        break
                    run.announce("comparing", question)
                if driver.accepted_mistakes > accepted_mistakes:
                    break
