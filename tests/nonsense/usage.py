"""What an application's recordings show about its names: which texts are names, and which are data."""

from collections import defaultdict
from dataclasses import dataclass

from tests.nonsense import mentions
from tests.nonsense.calls import walk
from tests.nonsense.dictionary import plain
from tests.nonsense.routes import literals, looks_like_a_name, route_tree


@dataclass(frozen=True)
class Usage:
    hosts: list
    routes: dict
    names: list
    """Every member and parameter, as `plain` spells it."""
    ambiguous: list
    """Names and literal segments that also occur as data."""
    nested: list
    """The ambiguous members, each after the member that holds it, as in `count.members`."""
    maps: list
    """Members whose own keys are data."""
    holders: dict
    """Members and parameters whose values mention names, each as a `list`, a `filter` or a `cursor`."""

    @classmethod
    def of(cls, calls):
        bodies = [list(walk([call.sent, call.answer])) for call in calls]
        maps = _maps(bodies)
        objects = [(holder, each) for body in bodies for holder, each in body if isinstance(each, dict)]
        members = {(holder, name) for holder, each in objects if holder not in maps for name in each}
        names = {plain(name) for _, name in members if looks_like_a_name(name)}
        names |= {plain(name) for call in calls for name, _ in call.parameters}
        sent = _texts([[call.sent, *({name: value} for name, value in call.parameters)] for call in calls])
        shown = _texts([call.answer for call in calls if not call.refused])
        holders = _holders(sent, shown, _texts([call.answer for call in calls if call.refused]), names)
        stored = [_texts([call.sent for call in calls]), shown]
        data = {text for texts in stored for holder in texts.keys() - holders.keys() for text in texts[holder]}
        routes = route_tree(calls, data)
        ambiguous = {text for text in data if looks_like_a_name(text) and plain(text) in names}
        return cls(
            hosts=sorted({call.host for call in calls}),
            routes=routes,
            names=sorted(names),
            ambiguous=sorted(ambiguous | (data & literals(routes))),
            nested=sorted(f"{holder}.{name}" for holder, name in members if name in ambiguous),
            maps=sorted(maps),
            holders=holders,
        )


def _texts(values):
    found = defaultdict(set)
    for holder, value in walk(values):
        if isinstance(value, str) and value:
            found[holder].add(value)
    return found


def _maps(bodies):
    """The members in which every key is either no name, or a value elsewhere in the same call."""
    verdicts = defaultdict(set)
    for body in bodies:
        texts = {value for _, value in body if isinstance(value, str)}
        for holder, value in body:
            if holder and isinstance(value, dict) and False not in verdicts[holder]:
                verdicts[holder] |= {key in texts or not looks_like_a_name(key) for key in value}
    return {holder for holder, found in verdicts.items() if found == {True}}


def _holders(sent, shown, complained, names):
    def share(texts, pattern, whole=None):
        def mentions_a_name(text):
            return any(plain(step) in names for steps in mentions.fields(pattern, text) for step in steps)

        return sum(mentions_a_name(text) for text in texts if not whole or whole.fullmatch(text)) / (len(texts) or 1)

    holders = {}
    for holder in sorted({*sent, *shown, *complained} - {""}):
        asked, answered = sent[holder] or complained[holder], shown[holder]
        if all(map(mentions.opened, asked | answered)):
            holders[holder] = "cursor"
        elif share(asked | answered, mentions.LISTED, mentions.LIST) >= 0.5 and asked:
            holders[holder] = "list"
        elif share(sent[holder], mentions.TESTED) >= 0.2:
            holders[holder] = "filter"
    return holders
