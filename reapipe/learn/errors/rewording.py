"""Say one operation's error about another member or another table."""

import re
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from itertools import product

from msgspec import structs

from reapipe.jsontext import Json
from reapipe.learn.errors.error_messages import is_envelope
from reapipe.learn.errors.faults import FAULTS, Check
from reapipe.learn.errors.lessons import Lesson
from reapipe.learn.errors.subjects import Action, Subject
from reapipe.model.expressions import Const, Expr, Input, Items, Node, Object, Template, apply, rewrite
from reapipe.model.program import View
from reapipe.model.values import primitives, type_name
from reapipe.model.words import plural, words

_STYLES: tuple[Callable[[tuple[str, ...]], str], ...] = (
    "_".join,
    " ".join,
    "-".join,
    lambda parts: " ".join(parts).capitalize(),
    lambda parts: "".join(map(str.capitalize, parts)),
    lambda parts: " ".join(parts).title(),
    lambda parts: parts[0] + "".join(map(str.capitalize, parts[1:])),
    lambda parts: "_".join(parts).upper(),
)
_PROSE = (1, 3)
"""The styles in which a table's name stands in a sentence."""

_TYPES = ("string", "number", "boolean", "array", "object")
_VOCABULARIES = (
    ("string", "number", "boolean", "array", "object"),
    ("string", "integer", "boolean", "list", "dictionary"),
    ("string", "int", "bool", "array", "object"),
    ("str", "int", "bool", "list", "dict"),
    ("String", "Number", "Boolean", "Array", "Object"),
    ("String", "Int", "Boolean", "Array", "Object"),
)
"""How applications spell the types."""


_VERBS: dict[Action, tuple[str, ...]] = {
    "read": ("get", "read", "fetch", "load", "retrieve"),
    "create": ("create", "add", "insert"),
    "update": ("update", "edit", "modify"),
    "delete": ("delete", "remove", "destroy"),
}


class Usage:
    """How an application's errors use the names of tables and verbs."""

    def __init__(self, lessons: Sequence[Lesson]) -> None:
        self.stock = {fault: _stock_nouns([each for each in lessons if each.check.fault == fault]) for fault in FAULTS}
        self.verbs = {action: verbs[0] for action, verbs in _VERBS.items()}
        self.verbs |= {lesson.subject.action: verb for lesson in lessons if (verb := _verb(lesson))}


def _stock_nouns(lessons: Sequence[Lesson]) -> set[str]:
    """The names of tables that also stand in errors about other tables, as `record` and `item` may."""
    nouns = {table.noun for lesson in lessons if (table := lesson.check.table or lesson.subject.table)}
    return {noun for noun in nouns if len(nouns) > 1 and all(each.failures[0].mentions(noun) for each in lessons)}


def _verb(lesson: Lesson) -> str | None:
    """The word with which an error says what was tried, as in `Failed to create`."""
    tried = r"(?:failed to|unable to|cannot|can't|could not|couldn't)[ _]"
    return next((verb for verb in _VERBS[lesson.subject.action] if lesson.failures[0].says(rf"{tried}{verb}\b")), None)


def reworded(lesson: Lesson, subject: Subject, check: Check, usage: Usage) -> View:
    """A lesson's answer, for a check of another operation."""
    texts = _tables(lesson, subject, check, usage.stock[lesson.check.fault])
    texts |= _members(lesson.check, check) | _types(lesson, check)
    if subject.action != lesson.subject.action and (verb := _verb(lesson)):
        texts[verb] = usage.verbs[subject.action]
    view = _moved(lesson.view, list(_counterparts(lesson, subject, check)))
    old, new = lesson.subject.endpoint.tool.operation, subject.endpoint.tool.operation
    return _respelt(view, texts, {old: new} if old and new else {}, _files_under_member(lesson))


def _files_under_member(lesson: Lesson) -> bool:
    """Whether an answer names the faulty member in no text, so that even a key such as `name` must stand for it."""
    answer, member = lesson.failures[0].answer, lesson.check.member
    texts = (value for value in primitives(answer) if isinstance(value, str))
    return bool(member) and not any(re.search(_whole_word(member), value, re.I) for value in texts)


def _tables(lesson: Lesson, subject: Subject, check: Check, stock: Container[str]) -> dict[str, str]:
    old, new = lesson.check.table or lesson.subject.table, check.table or subject.table
    if not old or not new or old is new or old.noun in stock:
        return {}
    ours, theirs = words(old.noun), words(new.noun)
    if not ours or not theirs:
        return {}
    plurals = _respellings((*ours[:-1], plural(ours[-1])), (*theirs[:-1], plural(theirs[-1])), prose=True)
    return plurals | _respellings(ours, theirs, prose=True)


def _members(theirs: Check, ours: Check) -> dict[str, str]:
    old, new = theirs.member, ours.member
    if old == new or not words(old) or not words(new) or ours.fault == "missing-row":
        return {}
    return _respellings(words(old), words(new), prose=False) | {old: new}


def _respellings(old: tuple[str, ...], new: tuple[str, ...], prose: bool) -> dict[str, str]:
    """Each way to spell one name, and the same way to spell another. One word could be in several styles."""
    styles = [*reversed(_STYLES), *(_STYLES[place] for place in _PROSE if prose)]
    return {style(old): style(new) for style in styles}


def _types(lesson: Lesson, check: Check) -> dict[str, str]:
    old, new = lesson.check.expected, check.expected
    if check.fault != "wrong-type" or old == new:
        return {}
    return {vocabulary[_TYPES.index(old)]: vocabulary[_TYPES.index(new)] for vocabulary in reversed(_VOCABULARIES)}


def _counterparts(lesson: Lesson, subject: Subject, check: Check) -> Iterator[tuple[Expr, Expr]]:
    """What the answer quotes there, and what stands for it here."""
    theirs = lesson.check
    yield from zip(theirs.facts, check.facts or [Input(check.pointer)] * len(theirs.facts), strict=False)
    yield Input(theirs.pointer), check.facts[0] if check.fault == "missing-reference" else Input(check.pointer)
    if theirs.pointer[1:] and check.pointer[1:]:
        yield Input(theirs.pointer[:-1]), Input(check.pointer[:-1])
    for binding, twin in product(lesson.subject.endpoint.bindings, subject.endpoint.bindings):
        if twin.table is binding.table:
            yield from ((Input(binding.pointer), Input(twin.pointer)), (binding.variable, twin.variable))
    if lesson.subject.target and subject.target:
        yield Input(lesson.subject.target.pointer), Input(subject.target.pointer)


def _moved(view: View, pairs: list[tuple[Expr, Expr]]) -> View:
    """Replace expressions, the outermost first, since a fact holds the request's value."""

    def move(part: Json) -> Json:
        for old, new in pairs:
            if part == old:
                return new
        if isinstance(part, tuple):
            return tuple(map(move, part))
        if isinstance(part, Node | View) and not isinstance(part, Const):
            return type(part)(*map(move, structs.astuple(part)))
        return part

    moved: View = move(view)
    return moved


def _respelt(view: View, texts: Mapping[str, str], names: Mapping[str, str], is_filed: bool) -> View:
    """Replace `texts` wherever they stand, and `names` where they stand alone."""
    pattern = re.compile("|".join(map(_whole_word, sorted(texts, key=len, reverse=True))) or "(?!)")
    whole = {**texts, **names}

    def rename(name: str, value: Expr, is_alone: bool) -> str:
        is_fixed = is_envelope(name, [] if isinstance(value, Object | Items) else "") and not (is_filed and is_alone)
        return name if is_fixed else whole.get(name, name)

    def change(node: Expr) -> Expr:
        match node:
            case Const(str(value)):
                return Const(whole.get(value) or pattern.sub(lambda match: texts[match[0]], value))
            case Object(members, rest):
                return Object(tuple((rename(name, value, len(members) == 1), value) for name, value in members), rest)
        return node

    return rewrite(view, change)


def _whole_word(word: str) -> str:
    """A capitalised word may also stand inside a camel-cased name, as in `ErrTaskNotFound`."""
    before = "A-Z" if word.istitle() else "A-Za-z"
    after = "A-Za-z" if word.isupper() else "a-z"
    return rf"(?<![{before}]){re.escape(word)}(?![{after}])"


def naming_sent_type(body: Expr, check: Check, sent: Json, said: str) -> Expr:
    """An error that names the type it was sent names whatever type it is sent."""
    place = _TYPES.index(type_name(sent)) if sent is not None else None
    expected = _TYPES.index(check.expected)
    spoken = set(re.findall(r"\w+", said))
    vocabularies = [vocabulary for vocabulary in _VOCABULARIES if place is not None and vocabulary[place] in spoken]
    if place is None or not vocabularies:
        return body
    vocabulary = max(vocabularies, key=lambda vocabulary: vocabulary[expected] in spoken)
    spelt = apply(
        "lookup", apply("type", Input(check.pointer)), Const(dict(zip(_TYPES, vocabulary, strict=True))), Const("null")
    )
    word = re.compile(rf"(?<![\w\]]){vocabulary[place]}\b(?!_)")

    def change(node: Expr) -> Expr:
        if isinstance(node, Const) and isinstance(node.value, str) and len(parts := word.split(node.value, 1)) == 2:
            return Template((Const(parts[0]), spelt, Const(parts[1])))
        return node

    return rewrite(body, change)
