"""Have the judge make each probe's calls through the tools, as an agent would."""

from collections import Counter
from collections.abc import Mapping
from functools import partial
from typing import Protocol

from reapipe.capture.document import Capture
from reapipe.catalog import Catalog
from reapipe.compare.report import Probe, Report
from reapipe.engine.environment import Episode
from reapipe.judge import Judge, Score
from reapipe.judge.playing import Send
from reapipe.model.answer import Answer, refusal
from reapipe.model.exchange import Request
from reapipe.refusal import Refusal
from reapipe.wire import Wire


class Served(Protocol):
    @property
    def name(self) -> str: ...
    @property
    def catalog(self) -> Catalog: ...


def compare(served: Served, probes: Mapping[str, Capture]) -> Report:
    """Run each named probe in an episode of its own. If the environment is anonymised, the probes are made to match."""
    if not probes:
        raise Refusal("compare", "invalid_request", "There is no probe.", "Record one from the application.")
    real = {name: probe for name, probe in probes.items() if not probe.anonymised}
    if real and getattr(served, "anonymised", False):
        from reapipe.capture import Anonymiser

        anonymiser = Anonymiser()
        anonymiser.recall(served.catalog.api.exchanges, real.values())
        probes = {**probes, **{name: anonymiser.anonymised(probe) for name, probe in real.items()}}
    judge = judge_through(served.catalog)
    return Report.of(
        served.name, [_probe(judge, served.catalog.api.wire, name, capture) for name, capture in probes.items()]
    )


def judge_through(catalog: Catalog) -> Judge:
    """A judge that sees what an agent would."""
    return Judge(catalog.environment, sender(catalog))


def sender(catalog: Catalog) -> Send:
    """It makes each call as a tool call, unless conventions have respelt it."""
    return partial(_as_plain_call if catalog.api.wire.conventions.dialects else _as_tool_call, catalog)


def _probe(judge: Judge, wire: Wire, name: str, capture: Capture) -> Probe:
    judgement = judge(wire.plain(capture.records))
    unobserved = Counter(capture.skipped) + Counter(judgement.unobserved)
    if not judgement.verdicts:
        left_out = ", ".join(f"{reason} ({count})" for reason, count in unobserved.items()) or "nothing"
        cause = f"The probe {name} has no API call to compare. Left out: {left_out}."
        raise Refusal("compare", "unsupported_target", cause, "Record it again, with the bodies of its calls.")
    return Probe(name, Score.of(judgement.verdicts), judgement.verdicts, dict(unobserved), judgement.normalised)


def _as_plain_call(catalog: Catalog, episode: Episode, request: Request) -> Answer | None:
    if (match := catalog.environment.router.match(request)) and match.tool.name in catalog.admission.left_out:
        return None
    answer = episode.call(request, match)
    return None if answer.reason == "withheld" else answer


def _as_tool_call(catalog: Catalog, episode: Episode, request: Request) -> Answer | None:
    if (call := catalog.arguments(request)) is None:
        return None
    result = catalog.call(episode, *call)
    return result.answer or refusal(call[0], result.content["error"], result.content["message"])
