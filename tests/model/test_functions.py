import inspect
import random

import pytest

from reapipe.jsontext import dumps
from reapipe.model.functions import FUNCTIONS
from reapipe.model.values import ABSENT

SCALARS = (
    *(None, True, False, 0, 1, -7, 2**63 - 1, 1_767_225_600, 0.5, -1e308, 1e308),
    *("", " ", "a", "true", "12", "-3.5", "²", "Crème brûlée", "a,b/c.md", "<b>&amp;", "[1", '{"a":1}', "QQ==", "("),
    *("2026-01-01T00:00:00Z", "9999-12-31T23:59:59-23:59", "0001-01-01", "2026-13-45"),
)

SETTINGS = {
    "mentions": ("tags",),
    "fits": (r"\d+",),
    "lookup": ({"a": 1}, 0),
    "clock": ("iso|T|3|+02:00", 3600),
    "decimal": (2,),
    "round": (2,),
    "strip": ("#",),
    "truncate": (3, "..."),
    "slug": ("-", "unaccented"),
    "split": (",",),
    "join": (",",),
    "head": ("/",),
    "tail": ("/",),
    "pad": (4,),
    "within": (True,),
    "digest": ("md5",),
    "print": (" ",),
    "base64": ("bare",),
    "query_string": (True, ","),
    "without": ("key",),
    "upsert": ("key",),
    "merge": (True, True),
    "collect": ("a",),
    "strangers": (["name"], r"\w+"),
    "gather": (["a"], "; "),
}
"""The last arguments of a function, which a model gives as constants."""

OPERANDS = {"add": 2, "subtract": 2, "multiply": 2, "divide": 2, "at_least": 2, "at_most": 2, "and": 2, "or": 2}


def any_value(chance, depth=2):
    form = chance.randrange(5) if depth else 0
    if form == 3:
        return [any_value(chance, depth - 1) for _ in range(chance.randrange(4))]
    if form == 4:
        return {
            name: any_value(chance, depth - 1) for name in chance.sample(["a", "key", "value"], chance.randrange(4))
        }
    return chance.choice(SCALARS)


def operands(name):
    parameters = inspect.signature(FUNCTIONS[name]).parameters.values()
    if any(parameter.kind is parameter.VAR_POSITIONAL for parameter in parameters):
        return OPERANDS.get(name, 1)
    return len(parameters) - len(SETTINGS.get(name, ()))


@pytest.mark.parametrize("name", FUNCTIONS)
def test_any_values_give_json_or_nothing_and_stay_as_they_were(name):
    chance, count = random.Random(name), operands(name)
    for _ in range(500):
        values = [ABSENT if chance.random() < 0.1 else any_value(chance) for _ in range(count)]
        before = repr(values)
        result = FUNCTIONS[name](*values, *SETTINGS.get(name, ()))
        assert repr(values) == before
        assert result is ABSENT or "ABSENT" not in repr(result), before
        assert result is ABSENT or (dumps(result) == b"null") == (result is None), before


@pytest.mark.parametrize(
    ("name", "arguments", "result"),
    [
        ("slug", ["Crème Brûlée, l'été!"], "creme-brulee-lete"),
        ("slug", [5], ABSENT),
        ("lower", [None], None),
        ("truncate", ["abcdef", 3, "…"], "abc…"),
        ("truncate", ["abc", 3, "…"], "abc"),
        ("size", ["é"], 2),
        ("untag", ["<p>a &amp; b</p>"], "a & b"),
        ("boolean", ["Off"], False),
        ("add", ["0.1", 0.2], 0.3),
        ("divide", [1, 0], ABSENT),
        ("max", [["9", "10"]], "10"),
        ("distinct", [[1, True, 1]], [1, True]),
        ("tally", [["a", "b", "a"]], {"a": 2, "b": 1}),
        ("without", [[1, 2, 3], "2"], [1, 3]),
        ("upsert", [[{"key": "a", "value": 1}], {"key": "a", "value": 2}, "key"], [{"key": "a", "value": 2}]),
        ("merge", [{"a": {"b": 1}, "c": 1}, {"a": {"d": 2}, "c": None}, True, True], {"a": {"b": 1, "d": 2}}),
        ("mentions", ["authors,count.posts", "posts"], True),
        ("mentions", ['{"author":1,"tags":0}', "author"], True),
        ("mentions", ['{"author":1,"tags":0}', "tags"], False),
        ("query_string", [{"page": "1", "q": "a b"}, {"page": 2}, True, ""], "?page=2&q=a+b"),
        ("clock", ["2026-01-01T00:00:00Z", "epoch|1|int", 60], 1_767_225_660),
    ],
)
def test_results(name, arguments, result):
    assert repr(FUNCTIONS[name](*arguments)) == repr(result)
