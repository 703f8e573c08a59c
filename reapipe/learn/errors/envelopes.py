"""Put a borrowed error in the envelope that a tool's own errors have."""

from collections.abc import Sequence

from msgspec.structs import replace

from reapipe.learn.errors.lessons import Lesson
from reapipe.model.expressions import Object
from reapipe.model.program import View

_FEWEST_FAULTS = 3
"""How many sorts of fault must share a member before it is taken to be part of every error."""


def in_envelope_of(own: Sequence[Lesson], borrowed: Lesson) -> View:
    """A borrowed answer, with the members that all of a tool's own complaints about members share.

    A create may add `"error": "Insertion failed"` to the very words with which an update refuses a value.
    """
    view = borrowed.view
    alike = [each for each in own if each.check.member and each.view.status == view.status and not each.quiet]
    bodies = [dict(each.view.body.members) for each in alike if isinstance(each.view.body, Object)]
    is_shown = len({each.check.fault for each in alike}) >= _FEWEST_FAULTS and len(bodies) == len(alike)
    if not (is_shown and borrowed.check.member and isinstance(view.body, Object)):
        return view
    shared = {name: value for name, value in bodies[0].items() if all(body.get(name) == value for body in bodies)}
    kept = {name: value for name, value in view.body.members if any(name in body for body in bodies)}
    if kept.keys() <= shared.keys():
        return view
    return replace(view, body=replace(view.body, members=tuple((kept | shared).items())))
