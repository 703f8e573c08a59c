"""One URL for many operations, told apart by a parameter or a header: `?action=list`, `X-Amz-Target: Shop.GetItem`."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Self

from msgspec.structs import replace

from reapipe.model import lexicon
from reapipe.model.exchange import Procedure, Record, Request
from reapipe.model.values import is_list, leaves
from reapipe.model.words import normal, words
from reapipe.wire.dialect import Dialect
from reapipe.wire.slots import Slot, slots_of

_ACTION = re.compile(r'"?[A-Za-z/][\w.:/#-]{0,200}"?')
_PROTOCOL_HEADERS = ("x-amz-target", "soapaction")
_NAMES_A_ROW = re.compile(r"/(\d+|[0-9a-f-]{20,})(/|$)")
_FEWEST_OF_ANY_NAME = 3
_READS = lexicon.READ_VERBS | lexicon.READ_ACTIONS
_VERBS = lexicon.VERBS | _READS


class NamedAction(Dialect, frozen=True):
    paths: dict[str, tuple[Slot, ...]]
    """For each such path, where its calls name their action."""
    subjects: dict[str, tuple[str, ...]] = {}
    """For an action that answers on several subjects, the query parameters that say which: `list=pages`."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        by_path = defaultdict(list)
        for request in (record.request for record in records):
            if not request.procedure and not _NAMES_A_ROW.search(request.path):
                by_path[request.path].append(request)
        paths = {path: slots for path, requests in by_path.items() if (slots := next(_choices(requests), ()))}
        by_action = defaultdict(list)
        for record in (record for record in records if record.response.status < 400):
            for slot in paths.get(record.request.path, ()):
                by_action[slot.value(record.request)].append(replace(record, request=slot.removed(record.request)))
        subjects = {action: names for action, calls in by_action.items() if action and (names := _subjects(calls))}
        return cls(paths, subjects) if paths else None

    @property
    def headers(self) -> tuple[str, ...]:
        return tuple(slot.name for slots in self.paths.values() for slot in slots if slot.place == "header")

    def speaks(self, request: Request) -> bool:
        return not request.procedure and any(slot.value(request) for slot in self.paths.get(request.path, ()))

    def calls(self, request: Request) -> list[Request]:
        slot, action = next((slot, action) for slot in self.paths[request.path] if (action := slot.value(request)))
        call, name = slot.removed(request), _name(slot, action)
        if sent := next((pair for pair in call.query if pair[0] in self.subjects.get(action, ())), None):
            parameter, subject = sent
            procedure = Procedure(f"{name}_{subject}", (action, parameter, subject))
            return [replace(Slot("query", parameter).removed(call), procedure=procedure)]
        return [replace(call, procedure=Procedure(name, (action,)))]

    def request(self, call: Request) -> Request:
        if not call.procedure or call.path not in self.paths:
            return call
        slots = self.paths[call.path]
        slot = next((slot for slot in slots if (slot.place == "body") == (call.method != "GET")), slots[0])
        action, *subject = call.procedure.identity
        call = Slot("query", subject[0]).filled(call, subject[1]) if subject else call
        return slot.filled(replace(call, procedure=None), action)


def _choices(requests: Sequence[Request]) -> Iterator[tuple[Slot, ...]]:
    """The names under which nearly every call to a path gives an action. A GET and a POST may differ in the place."""
    sent: dict[str, list[tuple[Slot, str, str]]] = defaultdict(list)
    for request in requests:
        for slot, value in slots_of(request):
            sent[slot.name].append((slot, value, request.method))
    for name, uses in sorted(sent.items(), key=lambda item: not _is_usual(item[0])):
        everywhere = len(uses) >= 0.9 * len(requests) and all(_ACTION.fullmatch(value) for _, value, _ in uses)
        calls = [(_name(slot, value), method) for slot, value, method in uses]
        if everywhere and (name in _PROTOCOL_HEADERS or _are_actions(name, calls)):
            yield tuple(dict.fromkeys(slot for slot, _, _ in uses))


def _are_actions(name: str, calls: Sequence[tuple[str, str]]) -> bool:
    """A filter may be called `action` too, but its values do not each keep to a method, nor hold the verb of a read."""
    values = {value for value, _ in calls}
    verbs = [_VERBS.intersection(map(normal, words(value))) for value in values]
    by_method = len(set(calls)) == len(values) <= len(calls) / 2 and len({method == "GET" for _, method in calls}) > 1
    reads = any(found & _READS for found in verbs)
    if _is_usual(name):
        return len(values) > 1 and (reads or by_method)
    are_verbs = reads and sum(map(bool, verbs)) > len(values) * 0.6 and normal(name) not in lexicon.LABELS
    return len(values) >= _FEWEST_OF_ANY_NAME and (by_method or are_verbs)


def _subjects(records: Sequence[Record]) -> tuple[str, ...]:
    """The parameters whose values name a member of the answer, if each call sends one and their rows lie apart."""
    names, places = set(), set()
    for record in records:
        answer = record.response.body.value
        members = {step for pointer, _ in leaves(answer) for step in pointer}
        if len(naming := [name for name, value in record.request.query if value in members]) == 1:
            names.update(naming)
            places.add(next((at for at, leaf in leaves(answer, keep_whole=is_list) if isinstance(leaf, list)), ()))
    are_sent = all(sum(name in names for name, _ in record.request.query) == 1 for record in records)
    return tuple(sorted(names)) if are_sent and len(places) > 1 else ()


def _is_usual(name: str) -> bool:
    return name in _PROTOCOL_HEADERS or normal(name.rpartition("-")[2]) in lexicon.ACTION_PARAMETERS


def _name(slot: Slot, action: str) -> str:
    """A protocol's header starts with the name of the service, as `Shop_20240601.GetItem` does."""
    return re.split("[./#:]", action.strip('"'))[-1] if slot.name in _PROTOCOL_HEADERS else action
