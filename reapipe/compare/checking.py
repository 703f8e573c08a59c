"""Check a copy against the capture that it was built from, through its tools, as it is served."""

from typing import Literal

from msgspec import Struct

from reapipe.compare.causes import Cause, causes_of
from reapipe.compare.probing import Served, judge_through
from reapipe.judge import Verdict
from reapipe.judge.tally import tally
from reapipe.model.exchange import Ordinal
from reapipe.model.reproduction import Reproduction
from reapipe.model.schema_lines import contradictions

VERSION = 1


class Edit(Struct, frozen=True):
    """The calls whose verdicts the user's files have changed."""

    since: Literal["learned", "last-check"]
    fixed: tuple[Ordinal, ...]
    broke: tuple[Ordinal, ...]


class Check(Struct, frozen=True, omit_defaults=True):
    """The document that `reapipe check --json` prints."""

    version: int
    name: str
    reproduction: Reproduction
    causes: tuple[Cause, ...]
    steps: tuple[Verdict, ...]
    unobserved: dict[str, int]
    """How many of the capture's records were not compared, by reason."""
    edit: Edit | None = None
    contradicted: tuple[str, ...] = ()
    """The lines of the user's schema that the capture speaks against."""


def check(served: Served) -> Check:
    judgement = judge_through(served.catalog)(served.catalog.environment.records)
    verdicts = judgement.verdicts
    against = tuple(contradictions(model.schema)) if (model := served.catalog.environment.model) else ()
    return Check(
        VERSION, served.name, tally(verdicts), causes_of(verdicts), verdicts, judgement.unobserved, contradicted=against
    )
