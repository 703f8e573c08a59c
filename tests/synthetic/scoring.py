"""Build an environment from a seed's capture, and judge it on the seed's probes."""

import traceback
from dataclasses import dataclass

from reapipe import compare, judge
from reapipe.capture import merge, read_capture
from reapipe.episodes.loading import authenticate
from reapipe.evidence import seal
from reapipe.learn import learn
from reapipe.manifest import build_manifest
from reapipe.manifest.api import Api
from tests.synthetic.client import Step
from tests.synthetic.generator import launch
from tests.synthetic.recordings import write_recordings


@dataclass(frozen=True)
class Verdict:
    probe: str
    step: Step
    judged: judge.Verdict | None = None
    """None where the step was never compared, which counts against it."""

    @property
    def agrees(self):
        return self.judged is not None and self.judged.agrees

    @property
    def false_success(self):
        return self.judged is not None and self.judged.false_success


@dataclass(frozen=True)
class Outcome:
    seed: int
    features: list
    verdicts: list
    crash: str = ""


def agreement(verdicts):
    return 100 * sum(verdict.agrees for verdict in verdicts) / len(verdicts)


def score(seed, folder):
    """Record a seed into `folder` and score it. If reapipe crashes on it, no step agrees."""
    probes, judged, crash = write_recordings(seed, folder), {}, ""
    try:
        report = compare.compare(build(folder / "capture.har"), {path.stem: read_capture(path) for path in probes})
        judged = {(probe.name, step.ordinal): step for probe in report.probes for step in probe.steps}
    except Exception:
        crash = traceback.format_exc()
    verdicts = [
        Verdict(path.stem, step, judged.get((path.stem, ordinal)))
        for path, steps in probes.items()
        for ordinal, step in enumerate(steps)
    ]
    return Outcome(seed, launch(seed).features, verdicts, crash)


def build(*paths):
    """The stages without their cache, so that a crash shows its own traceback."""
    capture = merge(map(read_capture, paths))
    manifest = build_manifest(capture)
    api = Api.of(manifest, capture.records)
    model = learn(api.plain, api.operations)
    inspected = seal("inspect", {}, [], capture)
    routed = seal("manifest", {}, [inspected.id], manifest)
    state = seal("state", {"template_rules": manifest.template_rules}, [inspected.id, routed.id], model)
    return authenticate(inspected, routed, state)
