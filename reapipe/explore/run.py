"""One run against an application: a survey of its rows, and then scenes that each leave it as they found it."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from itertools import pairwise
from random import Random
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from reapipe.compare.probing import judge_through
from reapipe.episodes.loading import Served
from reapipe.explore.applications import Application
from reapipe.explore.calls import Template
from reapipe.explore.driver import Driver
from reapipe.explore.interrupts import deferred_interrupts, signals_handled
from reapipe.explore.inventing import Inventor
from reapipe.explore.mirror import Mirror
from reapipe.explore.questions import Question
from reapipe.explore.safety.guard import Guard
from reapipe.explore.safety.ownership import Ownership
from reapipe.explore.safety.permissions import Permissions
from reapipe.explore.survey import Survey, settle
from reapipe.explore.target import Interrupted, Spent, Stopped
from reapipe.explore.templates import templates_of
from reapipe.explore.tidying import Leftover, Tidying
from reapipe.explore.trials import try_tables
from reapipe.judge import Verdict
from reapipe.model.exchange import Body, Record

_SURVEY_SHARE = 1 / 3


class Step(NamedTuple):
    """What is about to be done."""

    calls: int
    """How many have been made."""
    stage: str
    question: str = ""


class Changed(Struct, frozen=True):
    """A row of the user's that a call was seen to change."""

    table: str
    key: str
    tool: str


class Ending(Struct, frozen=True, kw_only=True):
    """What every run reports."""

    version: int = 1
    name: str
    calls: int
    unasked: dict[str, str]
    """The tools that were not called, each with the reason."""
    mark: str
    leftovers: tuple[Leftover, ...]
    changed: tuple[Changed, ...]
    stopped: str | None
    interrupted: bool


class _Stretch(NamedTuple):
    exchanges: Sequence[Record]
    is_judged: bool


class Run:
    def __init__(
        self,
        served: Served,
        application: Application,
        permissions: Permissions,
        on_step: Callable[[Step], None],
        seed: int,
    ) -> None:
        self.served, self.application, self._on_step, self._budget = served, application, on_step, application.left
        self._guard, self._random, self._inventor = Guard(permissions), Random(seed), Inventor(Random())
        self.survey = Survey(int(application.left * _SURVEY_SHARE))
        self._stretches: list[_Stretch] = []
        self._captures: dict[Served, tuple[Mirror, list[Template]]] = {}
        self._leftovers: list[Leftover] = []
        self._stop: Stopped | None = None

    @property
    def calls(self) -> int:
        return self._budget - self.application.left

    @property
    def judged_calls(self) -> int:
        return sum(len(exchanges) for exchanges, is_judged in self._stretches if is_judged)

    def announce(self, stage: str, question: Question | None = None) -> None:
        asked = f"{question.topic.name}: {question.template.tool.name}" if question else ""
        self._on_step(Step(self.calls, stage, asked))

    @contextmanager
    def until_stopped(self) -> Iterator[None]:
        """A stop ends the block, and is kept for the report."""
        try:
            with signals_handled():
                yield
        except Stopped as stop:
            self._stop = stop
        except KeyboardInterrupt:
            self._stop = Interrupted("Interrupted.")

    def begin(self, driver: Driver) -> None:
        self.announce("reading the lists")
        with self.scene(driver, judged=False):
            self.survey.read_lists(driver)
            self.announce("trying a row of each table")
            try_tables(driver)

    def driver(self, served: Served) -> Driver:
        """Go on from the last call, by what this copy knows."""
        mirror, templates = self._surveyed(served)
        for exchange in (exchange for stretch in self._stretches for exchange in stretch.exchanges):
            mirror.follow(exchange)
        return Driver(self.application, self._guard, templates, Ownership(mirror, self._inventor), self._random)

    @contextmanager
    def scene(self, driver: Driver, *, judged: bool = True) -> Iterator[None]:
        """However it ends, its rows are removed, unless the user insists. Running out of calls ends it quietly."""
        tidying = Tidying(driver)
        driver.begin_stretch(judged=judged)
        try:
            with deferred_interrupts(self.application.interrupted):
                try:
                    yield
                except Spent:
                    pass
                except Exception:
                    self._tidy(driver, tidying)
                    raise
                self._tidy(driver, tidying)
        finally:
            self._leftovers += tidying.finish()
            bounds, exchanges = pairwise([*driver.stretches, None]), self.application.exchanges
            self._stretches += (_Stretch(exchanges[start:end], driver.stretches[start or 0]) for start, end in bounds)
            driver.stretches.clear()

    def verdicts(self, served: Served) -> list[Verdict]:
        """On a copy that begins each stretch with the rows that the application then had."""
        (mirror, _), judge, verdicts = self._surveyed(served), judge_through(served.catalog), list[Verdict]()
        for exchanges, is_judged in self._stretches:
            if exchanges and is_judged:
                calls = served.wire.plain(list(map(_with_page_as_text, exchanges)))
                verdicts += judge.from_state(calls, mirror.at(exchanges[0].started))
            for exchange in exchanges:
                mirror.follow(exchange)
        return verdicts

    def ending(self, unasked: dict[str, str]) -> Ending:
        return Ending(
            name=self.served.name,
            calls=self.calls,
            unasked=unasked,
            mark=self._inventor.mark,
            leftovers=tuple(self._leftovers),
            changed=tuple(Changed(*row, tool) for row, tool in self._guard.changed.items()),
            stopped=str(self._stop) if self._stop else None,
            interrupted=isinstance(self._stop, Interrupted),
        )

    def _surveyed(self, served: Served) -> tuple[Mirror, list[Template]]:
        """A new mirror that has followed the first captures and the survey, and the templates of those captures."""
        if served not in self._captures:
            mirror, recorded = Mirror(served), len(self.served.catalog.api.exchanges)
            self._captures[served] = mirror, templates_of(mirror, self._guard.watch, recorded)
        followed, templates = self._captures[served]
        settle(mirror := followed.fork(), self.survey.lists)
        return mirror, templates

    def _tidy(self, driver: Driver, tidying: Tidying) -> None:
        driver.begin_stretch(judged=False)
        if driver.ours.rows():
            self.announce("removing our rows")
        tidying.run()


def _with_page_as_text(exchange: Record) -> Record:
    """A web page has no recorded body, and would be compared by its status alone."""
    body = exchange.response.body
    if body.kind == "unknown" and "html" in body.media_type:
        return replace(
            exchange, response=replace(exchange.response, body=Body("text", "(a web page)", body.media_type))
        )
    return exchange
