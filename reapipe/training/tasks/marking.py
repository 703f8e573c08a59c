"""Mark a final state and an answer against what a task expects.

This file works on plain JSON and imports only the standard library, so that a verifier can carry a copy of it.
"""

import json
import re
from collections.abc import Callable
from contextlib import suppress
from typing import Any

Tables = dict[str, dict[str, dict[str, Any]]]
"""The fields of each row, by table and id."""

PENALTY = 0.5
"""What each row that was changed unasked multiplies the reward by."""
REASONS = ("no_match", "ambiguous", "against_policy")
"""The answers by which an agent declines a task."""
_DATE = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]+ ?(Z|UTC|[+-][\d:]+)?)?")


def tables_of(document: Any) -> Tables:
    """The rows of a `rea-state/v1` document."""
    state, tables = document["rea_state"], Tables()
    names = {kind["collection_template"]: kind["table"] for kind in state["types"]}
    for entity in state["entities"]:
        tables.setdefault(names[entity["type"]], {})[entity["id"]] = entity["fields"]
    return tables | {entry["tool"]: {"": entry["value"]} for entry in state.get("documents", ())}


def mark(
    expected: dict[str, Any], start: Tables, final: Tables, answer: Any = None, *, checked: bool = False
) -> dict[str, Any]:
    """The reward, with what was `met`, `missed` and `stray`. Tables that did not change may be left out of both.

    `checked` is the verdict of the task's checker, if it has one.
    """
    marker = _Marker(expected, start, final)
    verdicts = [verdict for change in expected.get("changes", ()) for verdict in marker.judge(change)]
    if expected.get("accepts"):
        verdicts.append(("answer", satisfies(expected["accepts"], answer, is_answer)))
    elif expected.get("answer") is not None:
        verdicts.append(("answer", is_answer(expected["answer"], answer)))
    elif any(is_answer(reason, answer) for reason in REASONS):
        verdicts.append(("answer", False))
    if expected.get("checker"):
        verdicts.append((f"checker {expected['checker']}", checked))
    met, missed = ([name for name, holds in verdicts if holds is wanted] for wanted in (True, False))
    stray = marker.strays()
    value = len(met) / max(len(verdicts), 1) * (0.0 if expected.get("declined") else PENALTY) ** len(stray)
    return {"value": value, "met": met, "missed": missed, "stray": stray}


def satisfies(predicate: dict[str, Any], value: Any, is_same: Callable[[Any, Any], bool]) -> bool:
    """Whether a value is `any_of` some, `contains` a text or an item, and lies from `at_least` to `at_most`."""
    options, part = predicate.get("any_of"), predicate.get("contains")
    low, high = predicate.get("at_least"), predicate.get("at_most")
    return (
        (not options or any(is_same(option, value) for option in options))
        and (part is None or _contains(value, part))
        and (low is None or _in_order(low, value))
        and (high is None or _in_order(value, high))
    )


def is_answer(expected: Any, given: Any) -> bool:
    """Whether an answer is exactly the value. `3` may be spelt `"3"`, and a list may come as JSON text."""
    if isinstance(expected, str):
        return (
            isinstance(given, str | int | float) and type(given) is not bool and str(given).strip() == expected.strip()
        )
    if isinstance(given, str):
        with suppress(ValueError, RecursionError):
            given = json.loads(given.lower() if isinstance(expected, bool) else given)
    if not isinstance(expected, list):
        return bool(expected == given) and isinstance(expected, bool) == isinstance(given, bool)
    left = list(given) if isinstance(given, list) else [given]
    for item in expected:
        if not (places := [place for place, one in enumerate(left) if is_answer(item, one)]):
            return False
        del left[places[0]]
    return not left


class _Marker:
    def __init__(self, expected: dict[str, Any], start: Tables, final: Tables) -> None:
        self._expected, self._start = expected, start
        self._final = {table: dict(rows) for table, rows in final.items()}
        self._names: dict[tuple[str, str], str] = {}
        """The expectation's name for each row that has another id in the final state."""
        self._allowed: dict[tuple[str, str], dict[str, Any]] = {}
        for change in expected.get("changes", ()):
            table, row = change["table"], change["row"]
            self._allowed[table, row] = change
            if change["kind"] == "create":
                self._claim(change)
            elif change.get("becomes") in self._fresh(table) and row not in self._final[table]:
                self._rename(table, change["becomes"], row)

    def judge(self, change: dict[str, Any]) -> list[tuple[str, bool]]:
        """One verdict for each row to create or delete, and for each cell to update."""
        table, kind = change["table"], change["kind"]
        name, row = f"{kind} {table} {change['row']}", self._final.get(table, {}).get(change["row"])
        if not change.get("required", True):
            return []
        if kind == "create":
            return [(name, row is not None)]
        if kind == "delete":
            return [(name, row is None and change["row"] in self._start.get(table, ()))]
        cells = _asked(change).items()
        return [(f"{name} {column}", row is not None and self._holds(table, row, column, p)) for column, p in cells]

    def strays(self) -> list[str]:
        found = []
        for table in sorted((self._start.keys() | self._final.keys()) - set(self._expected.get("open_tables", ()))):
            before, after = self._start.get(table, {}), self._final.get(table, {})
            for name in before | after:
                change, old, new = self._allowed.get((table, name), {}), before.get(name), after.get(name)
                if new is None:
                    found += [f"delete {table} {name}"] * (change.get("kind") != "delete")
                elif old is None and not change:
                    found.append(f"create {table} {name}")
                elif old != new and (columns := self._unasked(table, change, old, new)):
                    found.append(f"update {table} {name} {', '.join(columns)}")
        return found

    def _unasked(self, table: str, change: dict[str, Any], old: Any, new: dict[str, Any]) -> list[str]:
        """The columns that hold neither what they did, nor what the task asks for or implies."""
        expected, implied = self._expected, change.get("implied", {})
        if old is None:
            listed = (new | implied) if expected.get("exact") else {}
            unchanged = dict.fromkeys(listed) | change.get("usual", {})
        else:
            unchanged = dict.fromkeys(new) | old
        ignored = set(expected.get("generated", {}).get(table, ())) - set(expected.get("guarded", {}).get(table, ()))
        excused = ignored | _asked(change).keys() | (set(change.get("free", ())) - implied.keys())
        for column, values in expected.get("read", {}).get(table, {}).items():
            if not values or new.get(column) in values:
                excused.add(column)

        def is_allowed(column: str) -> bool:
            if column in implied and self._holds(table, new, column, implied[column]):
                return True
            return (old is not None or column not in implied) and self._holds(
                table, new, column, _just(unchanged[column])
            )

        return [column for column in unchanged if column not in excused and not is_allowed(column)]

    def _claim(self, change: dict[str, Any]) -> None:
        """Find the new row that fits a change best, whatever id it was given."""
        table, asked = change["table"], _asked(change).items()
        rows = {
            name: row for name, row in self._fresh(table).items() if all(self._holds(table, row, *c) for c in asked)
        }
        if rows:
            self._rename(
                table, min(rows, key=lambda name: len(self._unasked(table, change, None, rows[name]))), change["row"]
            )

    def _fresh(self, table: str) -> dict[str, dict[str, Any]]:
        known = {*self._start.get(table, ()), *(new for (of, _), new in self._names.items() if of == table)}
        return {name: row for name, row in self._final.get(table, {}).items() if name not in known}

    def _rename(self, table: str, old: str, new: str) -> None:
        self._names[table, old] = new
        self._final[table][new] = self._final[table].pop(old)

    def _holds(self, table: str, row: dict[str, Any], column: str, predicate: dict[str, Any]) -> bool:
        held, target = row.get(column), self._expected.get("links", {}).get(table, {}).get(column)
        if column in self._expected.get("stamps", {}).get(table, ()):
            return any(bool(_plain(held)) == bool(_plain(one)) for one in predicate.get("any_of") or [True])
        if target and isinstance(held, list):
            held = [self._names.get((target, str(one)), one) for one in held]
        elif target:
            held = self._names.get((target, str(held)), held)
        return satisfies(predicate, held, lambda one, other: _plain(one) == _plain(other))


def _asked(change: dict[str, Any]) -> dict[str, Any]:
    """A predicate for each cell that a change asks for."""
    return {**{column: _just(value) for column, value in change.get("values", {}).items()}, **change.get("accepts", {})}


def _just(value: Any) -> dict[str, Any]:
    return {"any_of": [value]}


def _contains(whole: Any, part: Any) -> bool:
    if isinstance(whole, list):
        return _plain(part) in map(_plain, whole)
    return isinstance(whole, str) and str(part).casefold() in whole.casefold()


def _in_order(low: Any, high: Any) -> bool:
    """Numbers compare by size, also where one is spelt as a text, and ISO dates by their letters. Nothing else does."""
    if any(type(one) not in (str, int, float) or one == "" for one in (low, high)):
        return False
    try:
        return float(low) <= float(high)
    except (ValueError, OverflowError):
        return all(_DATE.fullmatch(str(one).strip()) for one in (low, high)) and str(low).strip() <= str(high).strip()


def _plain(value: Any) -> str:
    """One spelling for all blanks, for a number and its text, and for a list in any order."""
    if value is None or value in ("", [], {}):
        return ""
    if isinstance(value, list):
        return f"[{','.join(sorted(map(_plain, value)))}]"
    if isinstance(value, dict):
        return json.dumps({name: _plain(member) for name, member in value.items()}, sort_keys=True)
    if isinstance(value, bool):
        return str(value)
    return json.dumps(str(int(value) if isinstance(value, float) and value.is_integer() else value))
