"""Tell which observations are of one row, across parents and renames."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

from reapipe.learn import conventions
from reapipe.learn.rows.drafts import Call, Entity, Observation, ResponseLocation, TableDraft
from reapipe.learn.rows.keys import CHOSEN_KEY, key_of
from reapipe.learn.schema import Choice, Decider
from reapipe.model import lexicon
from reapipe.model.clocks import read_clock
from reapipe.model.values import is_scalar

Key = tuple[str, ...]


def find_entities(tables: Sequence[TableDraft], calls: Sequence[Call], decider: Decider) -> None:
    deletes = [call for call in calls if call.writes and call.endpoint.deletes]
    edits = [call for call in calls if call.writes and _may_rename(call) and call.status != 201]
    for table in tables:
        table.gaps = [call.time for call in calls if call.follows_gap]
        _find_entities(table, deletes, edits, decider.fixed("scopes", table.name))


def _find_entities(table: TableDraft, deletes: Sequence[Call], edits: Sequence[Call], scope: Choice | None) -> None:
    observations = sorted((s for location in table.locations for s in location.observations), key=lambda s: s.call.time)
    depth = 0 if table.key[1:] else _scope_depth(observations, deletes, scope)
    keys = {observation: (*scope_of(observation)[:depth], *key_of(observation)) for observation in observations}
    sessions = sorted({observation.call.session for observation in observations})
    renames = [rename for session in sessions for rename in _renames(table, deletes, edits, keys, session)]
    table.scoped = depth
    names = {key[-1] for key in keys.values()}
    is_tree = any(name.rpartition("/")[0] in names for name in names if "/" in name)
    table.stable = len(table.key) == 1 and not table.scoped and not renames and not is_tree
    live: dict[Key, Entity] = {}
    former: dict[Key, Entity] = {}
    for observation in observations:
        while renames and renames[0][0] <= observation.call.time:
            _, old, new = renames.pop(0)
            for name in (name for name in former if old in name):
                live = _reverted(live, name, former[name], observation)
            live = {tuple(_renamed(part, old, new) for part in key): entity for key, entity in live.items()}
        if (key := keys[observation]) in former:
            live = _reverted(live, key, former[key], observation)
        if key not in live or _is_reused(live[key].observations[-1], observation, deletes):
            identity = key[0] if table.stable else f"{table.noun}-{len(table.entities) + 1}"
            live[key] = table.add(identity, observation.key[0] if table.stable else identity)
        observation.entity = live[key]
        former.setdefault(key, live[key])
        observation.entity.observations.append(observation)
        if table.key == (CHOSEN_KEY,):
            observation.entity.observe(CHOSEN_KEY, observation.call.time, observation.key[0])


def _reverted(live: dict[Key, Entity], key: Key, renamed: Entity, observation: Observation) -> dict[Key, Entity]:
    """The rows by key, where one that was last seen in an earlier capture has got its old key back since."""
    if key in live or renamed.observations[-1].call.session == observation.call.session:
        return live
    return {other: entity for other, entity in live.items() if entity is not renamed} | {key: renamed}


def scope_of(observation: Observation) -> Key:
    """The path's parameters, short of the one that names the row itself."""
    values = tuple(observation.call.inputs["path"].values())
    return values[:-1] if values and _names_own_rows(observation.location) else values


@lru_cache(maxsize=64)
def _names_own_rows(location: ResponseLocation) -> bool:
    """Whether the route's last parameter names the one row that its answers show."""
    if location.parent or len({s.call for s in location.observations}) < len(location.observations):
        return False
    route_ends_there = not isinstance([part for part in location.endpoint.tool.segments if part][-1], str)
    repeats = all(list(s.call.inputs["path"].values())[-1] == key_of(s)[-1] for s in location.observations)
    return repeats or (route_ends_there and not location.listed and location.endpoint.tool.method != "POST")


def _scope_depth(observations: Sequence[Observation], deletes: Sequence[Call], fixed: Choice | None) -> int:
    """How many path parameters name the parent within which keys are unique, or 0 where they are global."""
    tops = [observation for observation in observations if not observation.holder]
    depth = min((len(scope_of(observation)) for observation in tops), default=0)
    if not depth or any(len(scope_of(observation)) < depth for observation in observations):
        return 0
    if fixed is not None:
        return depth if fixed else 0
    by_key = defaultdict(list)
    for observation in tops:
        by_key[key_of(observation)].append(observation)
    clashes = any(
        scope_of(one)[:depth] != scope_of(other)[:depth] and _differ(one, other) and not _is_reused(one, other, deletes)
        for same_key in by_key.values()
        for one, other in pairwise(same_key)
        if one.call.session == other.call.session
    )
    chosen = any(s.call.writes and key_of(s)[0] in s.call.carried for s, *_ in by_key.values())
    return depth if clashes or (chosen and len(tops) == len(observations)) else 0


def _is_reused(one: Observation, other: Observation, deletes: Sequence[Call]) -> bool:
    """Whether a row was deleted, and its key then given to one under another parent."""
    if (
        one.holder
        or other.holder
        or not scope_of(one)
        or scope_of(one)[:1] == scope_of(other)[:1]
        or not scope_of(other)
        or one.call.session != other.call.session
    ):
        return False
    between = (call for call in deletes if one.call.time <= call.time < other.call.time)
    return any(call.carried >= {*scope_of(one), *key_of(one)} for call in between)


def _differ(one: Observation, other: Observation) -> bool:
    names = [
        n
        for n, v in one.core.items()
        if (is_scalar(v) or isinstance(v, list)) and n in other.core and n not in one.location.key
    ]
    names = [name for name in names if not read_clock(one.core[name])] or names
    return sum(one.core[name] != other.core[name] for name in names) > len(names) / 3


def _renames(
    table: TableDraft, deletes: Sequence[Call], edits: Sequence[Call], keys: dict[Observation, Key], session: int
) -> list[tuple[int, str, str]]:
    """When a write carried a key that is never seen again, and another that its capture had not shown before."""
    deletes, edits = ([call for call in calls if call.session == session] for calls in (deletes, edits))
    first: dict[str, int] = {}
    last: dict[str, int] = {}
    for observation, key in keys.items():
        for part in key if observation.call.session <= session else ():
            if observation.call.session == session:
                first.setdefault(part, observation.call.time)
            last[part] = observation.call.time
    for call in deletes:
        last |= {name: max(last[name], call.time) for name in call.inputs["path"].values() if name in last}
    renames = []
    for call in edits:
        if not call.carried.isdisjoint(last):
            shown = {key_of(s)[-1] for s in call.observations if s.location.table is table and not s.holder}
            named = [
                value for value in sorted(call.carried | shown) if value in last and conventions.is_distinctive(value)
            ]
            old = [value for value in named if last[value] < call.time and value in call.carried]
            new = [value for value in named if first.get(value, -1) >= call.time]
            if len(old) == len(new) == 1:
                renames.append((call.time, old[0], new[0]))
    return renames


def _may_rename(call: Call) -> bool:
    return call.endpoint.tool.method in ("PUT", "PATCH") or call.endpoint.says(lexicon.UPDATE_VERBS)


def _renamed(part: str, old: str, new: str) -> str:
    return new + part[len(old) :] if part == old or part.startswith(old + "/") else part
