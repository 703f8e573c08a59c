"""Several captures of one application as one."""

import hashlib
from collections import Counter
from collections.abc import Iterable

from msgspec.structs import replace

from reapipe.capture.document import Capture


def merge(captures: Iterable[Capture]) -> Capture:
    sessions = sorted(captures, key=lambda c: (min((r.started or 0 for r in c.records), default=0), c.sha256))
    if len(sessions) == 1:
        return sessions[0]
    records = [replace(r, session=n) for n, c in enumerate(sessions) for r in c.records]
    return Capture(
        hashlib.sha256(" ".join(c.sha256 for c in sessions).encode()).hexdigest(),
        sum(c.entries for c in sessions),
        tuple(replace(r, ordinal=n) for n, r in enumerate(records)),
        dict(sum((Counter(c.skipped) for c in sessions), Counter[str]())),
    )
