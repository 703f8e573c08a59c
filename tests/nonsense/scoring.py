"""The outside scorer's verdict on an application, as recorded and in nonsense."""

import shlex
import sys

from tests.nonsense.translation import translated
from tests.scores.scoring import scorer

SERVE = f"{shlex.quote(sys.executable)} -m reapipe serve {{capture}} --http --port {{port}}"


def agreement(source, nonsense=None):
    """The percentage of the original probes' steps that agree, and a note on each other step.

    The scorer pairs minted ids by their names, so it always sees the original ones.
    """
    score, notes = scorer(), []
    with score.served(SERVE, (nonsense or source).resolve() / "capture.har") as url:
        send = score.over_http(url)
        tally = score.score_app(source, translated(send, nonsense) if nonsense else send, notes)
    return 100 * tally["agree"] / tally["steps"], notes
