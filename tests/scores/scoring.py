"""The outside scorer's verdict on a copy that is built and called in this process, which takes no cache or server."""

import importlib.util
import re
import sys
import time
from collections import Counter
from functools import cache
from typing import NamedTuple

import click
import httpx

from reapipe.capture import read_capture
from reapipe.compare import compare
from reapipe.environment import Environment
from reapipe.episodes.loading import authenticate
from reapipe.evidence import seal
from reapipe.learn import learn
from reapipe.manifest import build_manifest
from reapipe.manifest.api import Api
from reapipe.serve.in_process import transport_of
from tests.scores.recordings import plain
from tests.support.paths import SHARED

SCORER = SHARED / "tools" / "score.py"


@cache
def scorer():
    if not SCORER.is_file():
        raise click.ClickException(f"This needs the outside scorer, which is not at {SCORER}.")
    spec = importlib.util.spec_from_file_location("score", SCORER)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


class Score(NamedTuple):
    tally: Counter
    notes: list[str]
    """One for each step that differs."""
    seconds: float = 0
    """The CPU time of the build."""
    priors: frozenset[str] = frozenset()
    """Those that changed the model."""

    @property
    def agreement(self):
        return 100 * self.tally["agree"] / self.tally["steps"]


def build(har, without=()):
    """The Evidence of a capture, its manifest and its state. `without` names priors to leave out, or `repair`."""
    capture = read_capture(har)
    manifest = build_manifest(capture)
    api, rules = Api.of(manifest, capture.records), {"template_rules": manifest.template_rules}
    inspected = seal("inspect", {}, (), capture)
    routed = seal("manifest", rules, (inspected.id,), manifest)
    model = learn(api.plain, api.operations, without=without)
    return inspected, routed, seal("state", rules, (inspected.id, routed.id), model)


def sender(served):
    """What the scorer calls in place of a server."""
    episode = Environment(served).start(log=False)
    client = httpx.Client(transport=transport_of(episode), base_url="http://127.0.0.1")

    def send(request):
        if request.target == "/agentenv":
            return episode.reset()
        headers = dict(request.headers) | ({"Content-Type": request.content_type} if request.content_type else {})
        response = client.request(request.method, request.target, content=request.body.encode(), headers=headers)
        return scorer().answer(response.status_code, response.text, response.headers.items())

    return send


def score(folder, send):
    notes = []
    return Score(scorer().score_app(folder, send, notes), notes)


def score_without_twins(folder, served):
    """The scorer tells made-up values by a second recording. Where there is none, `reapipe compare` judges."""
    report = compare(served, {har.stem: read_capture(har) for har in sorted(folder.glob("probe-*.har"))})
    steps = [(probe.name, step) for probe in report.probes for step in probe.steps]
    notes = [f"  {name}#{step.ordinal} {step.request}" for name, step in steps if not step.agrees]
    return Score(Counter(steps=len(steps), agree=len(steps) - len(notes)), notes)


def score_copy(folder, without=()):
    with plain(folder) as unpacked:
        started = time.process_time()
        served = authenticate(*build(unpacked / "capture.har", without))
        seconds = time.process_time() - started
        notes = (note for entry in served.catalog.environment.model.coverage for note in entry.assumed)
        priors = frozenset(name for note in notes if note.startswith("priors: ") for name in re.findall(r"\w+", note))
        has_twins = any(unpacked.glob("*.twin.har"))
        found = score(unpacked, sender(served)) if has_twins else score_without_twins(unpacked, served)
        return found._replace(seconds=seconds, priors=priors)
