"""The outside scorer's verdict on an application, as recorded and in nonsense."""

import importlib.util
import shlex
import sys
from functools import cache

from tests.nonsense.translation import translated
from tests.support.paths import SHARED

SCORER = SHARED / "tools" / "score.py"
SERVE = f"{shlex.quote(sys.executable)} -m reapipe serve {{capture}} --http --port {{port}}"


@cache
def scorer():
    spec = importlib.util.spec_from_file_location("score", SCORER)
    module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def agreement(source, nonsense=None):
    """The percentage of the original probes' steps that agree, and a note on each other step.

    The scorer pairs minted ids by their names, so it always sees the original ones.
    """
    score, notes = scorer(), []
    with score.served(SERVE, (nonsense or source).resolve() / "capture.har") as url:
        send = score.over_http(url)
        tally = score.score_app(source, translated(send, nonsense) if nonsense else send, notes)
    return 100 * tally["agree"] / tally["steps"], notes
