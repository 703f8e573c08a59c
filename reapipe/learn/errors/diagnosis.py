"""Find what was wrong with each failed call."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from reapipe.learn import conventions
from reapipe.learn.errors.checks import READERS, UNITS
from reapipe.learn.errors.error_messages import Failure
from reapipe.learn.errors.faults import Check, Fault
from reapipe.learn.errors.lessons import Lesson
from reapipe.learn.errors.several import Slot
from reapipe.learn.errors.subjects import Subject
from reapipe.learn.errors.wording import Wording
from reapipe.learn.search.copies import literal
from reapipe.model import lexicon
from reapipe.model.expressions import Input, apply
from reapipe.model.values import is_scalar
from reapipe.model.words import stems


class _Cue(NamedTuple):
    """What speaks for a fault."""

    words: str
    statuses: tuple[int, ...] = ()
    prior: float = 0
    """How sure it is that a call with this fault fails, whatever the answer says."""


_GONE = r"not[ _]?found|(?:not|n't)[ _]exist|no such|unknown|could(?: not|n't)|no \w+ (?:with|match|found)"
_INVALID = r"valid|format|pars|must|should|expected"
_CUES: dict[Fault, _Cue] = {
    "malformed-key": _Cue(_INVALID, (400, 422), 1.4),
    "missing-row": _Cue(_GONE, (404, 410), 2.5),
    "forbidden": _Cue(r"forbid|permi|denied|allowed|authori|access|owner", (403, 404), 2),
    "wrong-type": _Cue(rf"type|unmarshal|not an? |{_INVALID}", prior=1.8),
    "missing-member": _Cue(r"requir|missing|must|not provided|mandatory|blank|empty|null|valid", prior=1.2),
    "empty-member": _Cue(r"empty|blank|requir|missing|no \w+|valid|null|at least", prior=1.2),
    "unknown-name": _Cue(rf"{_GONE}|unexpected|unrecogni|additional|extra|not \w+(?:able|ed)|only|valid", prior=1),
    "bad-value": _Cue(
        rf"{_INVALID}|one of|too |between|at (?:most|least)|unknown|allowed|match|before|after|itself", prior=1
    ),
    "missing-reference": _Cue(rf"{_GONE}|invalid|foreign|must exist", (404,), 1.4),
    "state": _Cue(r"already|can(?:no|')t|not allowed|must be|only|requir", (403, 404, 409, 410, 423), 0.4),
    "stale": _Cue(r"stale|version|conflict|collision|modified|changed|precondition", (409, 412), 1.4),
    "duplicate": _Cue(r"already|exists|unique|duplicate|taken|in use", (409,), 1.4),
    "in-use": _Cue(r"in use|used|referenc|depend|not empty|still|has \w+|delete|foreign|constraint", (409,), 1.2),
    "out-of-range": _Cue(r"page|range", (404, 416), 1.4),
}

# What each sort of evidence adds to a check's merit.
_WORDS = 1.5
_STATUS = 1.0
_MEMBER = 1.5
_QUOTE = 1.0
_TABLE = 0.6
_STATE = 1.0
_OUTERMOST = 0.3
_REPEATED = 0.5


def diagnose(subject: Subject, wording: Wording, slot: Slot | None) -> list[Lesson]:
    """Give each failure the likeliest check that it fails and every success passes, or else its very request."""
    if not subject.failures:
        return []
    general = [check for unit in UNITS for check in unit(subject)]
    groups: dict[Check, list[Failure]] = {}
    for whole in sorted(subject.failures, key=lambda failure: not failure.call.failed):
        found = {part: _likeliest(subject, part, general, groups) for part in (slot.split(whole) if slot else ())}
        if len({check.pointer for check in found.values() if check}) < max(2, len(found)):
            found = {whole: _likeliest(subject, whole, general, groups)}
        for failure, check in found.items():
            if check := check or _very_request(subject, failure):
                groups.setdefault(check, []).append(failure)
    for check in [check for check in groups if _is_coincidence(check, groups)]:
        for failure in groups.pop(check):
            if exact := _very_request(subject, failure):
                groups[exact] = [failure]
    return [
        Lesson(subject, check, wording.view(subject, check, found), tuple(found)) for check, found in groups.items()
    ]


def _is_coincidence(check: Check, groups: Mapping[Check, Sequence[Failure]]) -> bool:
    """Whether one call that left out an unlikely member failed for something else.

    The tool names the other members that it misses, and this answer speaks neither of this one nor of any.
    """

    def is_spoken(check: Check) -> bool:
        return any(failure.mentions(check.member) for failure in groups[check])

    if check.fault != "missing-member" or not check.doubt or len(failures := groups[check]) > 1:
        return False
    others = [other for other in groups if other.fault == check.fault and other is not check]
    is_silent = not (is_spoken(check) or failures[0].says(_CUES[check.fault].words))
    return is_silent and bool(others) and all(map(is_spoken, others))


def _likeliest(
    subject: Subject, failure: Failure, general: Sequence[Check], groups: dict[Check, list[Failure]]
) -> Check | None:
    candidates = dict.fromkeys([*groups, *general, *(check for read in READERS for check in read(subject, failure))])
    fitting = [check for check in candidates if all(subject.verdicts(check, [failure.scope]))]
    merits = {check: _merit(subject, check, failure) + _REPEATED * (check in groups) for check in fitting}
    for check in sorted(fitting, key=lambda check: (_blames_a_sound_part(check, failure), -merits[check])):
        answered_otherwise = check in groups and _outcome(groups[check][0]) != _outcome(failure)
        answered_otherwise |= _is_about_parent(subject, check, failure)
        if merits[check] > 0 and not answered_otherwise and not subject.refutes(check):
            return check
    return None


def _blames_a_sound_part(check: Check, failure: Failure) -> bool:
    """Whether a made-up call says which of its members are odd, and a check is about another plain one."""
    is_plain = (
        len(check.pointer) > 1 and check.pointer[0] in ("body", "query") and is_scalar(failure.call.sent(check.pointer))
    )
    return bool(failure.odd_members) and is_plain and check.member not in failure.odd_members


def _outcome(failure: Failure) -> tuple[int, bool]:
    return failure.call.status, failure.call.failed


def _merit(subject: Subject, check: Check, failure: Failure) -> float:
    if check.fault == "as-recorded":
        return 1
    cue, about_row = _CUES[check.fault], check.fault in ("missing-row", "missing-reference", "in-use")
    plain_name = "_".join(word for word in stems(check.member) if word not in lexicon.KEY_NAMES)
    names_member = any(map(failure.mentions, (check.member, plain_name, check.column)))
    names_table = about_row and check.table is not None and failure.mentions(check.table.noun)
    quoted = [subject.learning.compile(fact)(failure.scope) for fact in check.facts[:1] if check.fault != "in-use"]
    quotes = any(map(failure.quotes, [failure.call.sent(check.pointer), *quoted]))
    outermost = check.fault == "missing-row" and not _lacks_parent(check, failure)
    return (
        cue.prior
        + _WORDS * failure.says(cue.words)
        + _STATUS * (failure.call.status in cue.statuses)
        + _MEMBER * (names_member or (check.fault == "unknown-name" and quotes))
        + _QUOTE * quotes
        + _TABLE * names_table
        + _STATE * (check.fault == "state" and failure.mentions(check.expected))
        + _OUTERMOST * outermost
        - check.doubt
    )


def _lacks_parent(check: Check, failure: Failure) -> bool:
    """Whether a row is missing only because the one above it is."""
    under = check.binding.under if check.binding else None
    return under is not None and not failure.scope.variables[under[0].name]


def _is_about_parent(subject: Subject, check: Check, failure: Failure) -> bool:
    """Whether a row's parent is missing too, and the tool has other words for a row that is missing alone."""
    if check.fault != "missing-row" or not _lacks_parent(check, failure):
        return False
    alone = [
        conventions.gist(other.answer)
        for other in subject.failures
        if all(subject.verdicts(check, [other.scope])) and not _lacks_parent(check, other)
    ]
    return bool(alone) and conventions.gist(failure.answer) not in alone


def _very_request(subject: Subject, failure: Failure) -> Check | None:
    """A failure that no check explains still answers the call that showed it."""
    call, endpoint = failure.call, subject.endpoint
    depths = {"body": 1, "header": 2}
    parts = [("path",), ("query",), *(p for p in endpoint.arguments if len(p) == depths.get(str(p[0])))]
    check = Check("as-recorded", apply("and", *(apply("same", Input(p), literal(call.sent(p))) for p in parts)))
    return check if call.failed and not subject.refutes(check) else None
