"""Whether a recorded call reads, creates, updates or deletes. Where that is not clear, its kind is unknown."""

from reapipe.explore.calls import Kind
from reapipe.explore.templates.examples import Example, way_between
from reapipe.learn.conventions import verb_in
from reapipe.model import lexicon
from reapipe.model.words import likeness, words

_SAFE_METHODS = ("GET", "HEAD", "OPTIONS")
_LOOKING = lexicon.READ_VERBS - lexicon.CHECK_VERBS - {"read", "view"}
"""The verbs that only ever read. `POST /messages/read` is as likely to mark them."""


def kind_of(example: Example) -> Kind:
    entry = example.entry
    if not example.writes:
        return "update" if _has_effects(example) else "read" if _only_reads(example) else "unknown"
    if entry.source in ("withheld", "rule") or sum(one.writes for one in example.entries) > 1:
        return "unknown"
    if example.created:
        return "create"
    if _removes(example):
        return "delete"
    return "update" if example.changes or entry.kind != "unknown" else "unknown"


def _has_effects(example: Example) -> bool:
    operations = (example.mirror.environment.operations.get(entry.tool) for entry in example.entries)
    return any(case.effects for operation in operations if operation for case in operation.cases)


def _only_reads(example: Example) -> bool:
    """The learner's guess is not enough: a POST must show rows, and no call may be named as an action."""
    tool, name = example.tool, _last_word(example)
    if tool.procedure and tool.procedure.reads is not None:
        return tool.procedure.reads
    said, lists = words(name), example.entry.kind == "list"
    acts = not lexicon.DEEDS.isdisjoint(said) or name.lower().startswith(("delete", "remove"))
    if said[:1] and said[0] in _LOOKING and {"or", "and"}.isdisjoint(said):
        acts = False
    if tool.method in _SAFE_METHODS:
        return lists or not acts
    if _LOOKING.isdisjoint(said):
        return lists and not acts and lexicon.READ_VERBS.isdisjoint(said)
    return not acts and example.entry.table is not None


def _removes(example: Example) -> bool:
    """Whether its row goes, or is marked as gone by a call that is named after it, unlike `DELETE /starred/{repo}`."""
    anchor, name = example.anchor, _last_word(example)
    if anchor is None or anchor.id not in example.changes:
        return False
    if not example.changes[anchor.id].new:
        return True
    says_so = verb_in(name) in lexicon.DELETE_VERBS
    says_so |= example.tool.method == "DELETE" and likeness(name, anchor.table.name) > 0
    return says_so and all(
        way_between(anchor, row) is not None and not isinstance(row[column], list)
        for row, column in example.named.values()
    )


def _last_word(example: Example) -> str:
    return "".join(example.tool.literals[-1:])
