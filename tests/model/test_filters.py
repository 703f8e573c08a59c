import random

import pytest

from reapipe.model.comparisons import TESTS, conventional_test
from reapipe.model.filters import MAX_LENGTH, parse_filter, read_filter
from reapipe.model.orders import read_wishes
from reapipe.model.terms import Term, UnreadableFilter, terms

ROWS = [{"a": a, "n": n} for a in ("x", "y z", "it's", "p,q") for n in (1, 2, 3)]


def passes(part, row):
    if isinstance(part, Term):
        values = part.value if isinstance(part.value, list) else [part.value]
        return any(TESTS[conventional_test(part.operator or "=")](row[part.field], value) for value in values)
    verdicts = [passes(child, row) for child in part.parts]
    return all(verdicts) if part.joiner == "and" else any(verdicts) == (part.joiner == "or")


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("a:-x+n:>=2", [("a", ":-", "x"), ("n", ":>=", "2")]),
        ("tags.`my key` LIKE '%a%'", [("tags.my key", "like", "%a%")]),
        ("n BETWEEN 1 AND 3", [("n", ">=", "1"), ("n", "<=", "3")]),
        ("n:[2 TO *]", [("n", ">=", "2")]),
        ("a IN ['y z', x]", [("a", "in", ["y z", "x"])]),
        ("a is not null", [("a", "is not", None)]),
        ('a.contains("x") && "y" in tags', [("a", "contains", "x"), ("tags", "in", "y")]),
        ("at>2025-01-01T00:00:00+02:00", [("at", ">", "2025-01-01T00:00:00+02:00")]),
        ('#work !unread "two words"', [("#", "", "work"), ("!", "", "unread"), ("", "", "two words")]),
        ("https://example.org/a", [("", "", "https://example.org/a")]),
        ([{"field": "n", "op": "gt", "value": 2}], [("n", "gt", 2)]),
    ],
)
def test_terms(source, expected):
    assert list(terms(parse_filter(source))) == expected


@pytest.mark.parametrize(
    "source", ["(" * 100, "-" * 99 + "!a:b)", "a or", "x" * (MAX_LENGTH + 1), "[" * 4000 + "]" * 4000]
)
def test_unreadable(source):
    with pytest.raises(UnreadableFilter):
        parse_filter(source)


def random_filter(rng, depth=0):
    """A filter as text, as JSON, and as the rows that it lets through."""
    if depth == 3 or rng.random() < 0.4:
        value, least = rng.choice(ROWS)["a"], rng.randint(1, 3)
        equal = rng.choice(["a = {}", "a:{}", "a eq {}", "a=={}", "a in ({})"]).format(repr(value))
        above = rng.choice(["n >= {}", "n:>={}", "n ge {}", "n=ge={}", "(n,gte,{})"]).format(least)
        return rng.choice(
            [
                (equal, {"a": value}, [row["a"] == value for row in ROWS]),
                (above, {"n": {"$gte": least}}, [row["n"] >= least for row in ROWS]),
            ]
        )
    texts, objects, verdicts = zip(*(random_filter(rng, depth + 1) for _ in range(rng.randint(2, 3))), strict=True)
    name, marks, combine = rng.choice([("$and", [" AND ", "&&", ";", " "], all), ("$or", [" or ", "||", " , "], any)])
    spelt, held = f"({rng.choice(marks).join(texts)})", [combine(column) for column in zip(*verdicts, strict=True)]
    if rng.random() < 0.2:
        return f"NOT {spelt}", {"$not": {name: list(objects)}}, [not verdict for verdict in held]
    return spelt, {name: list(objects)}, held


@pytest.mark.parametrize("seed", range(3))
def test_a_random_filter_means_what_was_written(seed):
    rng = random.Random(seed)
    for _ in range(100):
        *spellings, expected = random_filter(rng)
        for source in spellings:
            assert [passes(parse_filter(source), row) for row in ROWS] == expected, source


PIECES = [
    *"()[]{}'\"`\\,;+-!#:=<>~|&.* \n\0é",
    "and",
    "or",
    "not",
    "in",
    "like",
    "between",
    "null",
    "a",
    "n",
    "1",
    "eq",
    "..",
]


def random_value(rng, depth=0):
    if depth > 3 or rng.random() < 0.5:
        return rng.choice([None, True, 1.5, -1, *["".join(rng.choices(PIECES, k=rng.randint(0, 14)))] * 8])
    items = [random_value(rng, depth + 1) for _ in range(rng.randint(0, 3))]
    names = rng.choices(["$or", "not", "a", "value", "key", "match", "0", "between", "gt", ""], k=len(items))
    return items if rng.random() < 0.4 else dict(zip(names, items, strict=True))


@pytest.mark.parametrize("seed", range(3))
def test_any_input_is_read_or_refused(seed):
    rng, refused = random.Random(seed), 0
    for _ in range(2000):
        sent = [(("query", "".join(rng.choices(["a", "[", "]", "or", "0"], k=4))), random_value(rng)) for _ in range(2)]
        read_wishes(sent[0][1], sent[1][1])
        try:
            found = terms(read_filter([*sent, (("query", "q"), random_value(rng))], {"query.q": "expression"}))
            assert all(isinstance(term.field, str) and isinstance(term.operator, str) for term in found)
        except UnreadableFilter:
            refused += 1
    assert 100 < refused < 1900
