import pytest

from reapipe.model.values import (
    ABSENT,
    as_list,
    frozen,
    is_blank,
    is_list,
    leaves,
    number,
    pick,
    primitives,
    put,
    read_pointer,
    same,
    scalars,
    text,
    write_pointer,
)

ORDER = {"lines": [{"sku": "a"}, {}, {"sku": None}]}


def test_true_is_not_one():
    assert same(1, 1.0)
    assert not same(1, True)
    assert frozen({"a": [1]}) != frozen({"a": [True]})


def test_the_order_of_members_does_not_count_and_that_of_items_does():
    assert frozen({"a": 1, "b": 2}) == frozen({"b": 2, "a": 1})
    assert frozen([1, 2]) != frozen([2, 1])


def test_values_are_spelt_as_in_a_url():
    assert [text(value) for value in ("a", 3, 3.0, 2.5, True, None, ABSENT)] == [
        "a",
        "3",
        "3",
        "2.5",
        "true",
        "null",
        "",
    ]


def test_only_plain_decimals_spell_numbers():
    assert [number(value) for value in ("-12", "1.5", 7)] == [-12, 1.5, 7]
    assert {number(value) for value in (True, "", "-", "1.2.3", "nan", "²", "1_0")} == {None}


def test_zero_and_false_are_not_blank():
    assert all(map(is_blank, (None, ABSENT, "", [], {})))
    assert not any(map(is_blank, (0, False, " ", [None])))
    assert [as_list(value) for value in (None, ABSENT, 0, [0])] == [[], [], [0], [0]]


@pytest.mark.parametrize(
    ("pointer", "part"),
    [
        (("lines", 0, "sku"), "a"),
        (("lines", -1, "sku"), None),
        (("lines", "*", "sku"), ["a", None]),
        (("lines", 3), ABSENT),
        (("lines", "sku"), ABSENT),
    ],
)
def test_pick(pointer, part):
    assert pick(ORDER, pointer) == part


def test_put_leaves_the_original_alone():
    assert put(ORDER, ("lines", 0, "sku"), "b")["lines"] == [{"sku": "b"}, {}, {"sku": None}]
    assert ORDER["lines"][0] == {"sku": "a"}


NESTED = {"a": [1, {"b": None}, []], "c": {"d": True, "e": "x"}}


def test_leaves_come_in_order_with_their_pointers():
    assert list(leaves(NESTED)) == [(("a", 0), 1), (("a", 1, "b"), None), (("c", "d"), True), (("c", "e"), "x")]
    assert list(leaves(7, ("body",))) == [(("body",), 7)]


def test_what_is_kept_whole_is_a_leaf():
    assert dict(leaves(NESTED, keep_whole=is_list)) == {("a",): NESTED["a"], ("c", "d"): True, ("c", "e"): "x"}


def test_leaves_lie_at_any_depth():
    value = "deep"
    for _ in range(2000):
        value = [value]
    assert list(leaves(value)) == [((0,) * 2000, "deep")]


def test_booleans_are_primitives_but_not_scalars():
    assert (scalars(NESTED), primitives(NESTED)) == ([1, "x"], [1, True, "x"])


def test_a_pointer_is_written_and_read_with_its_escapes():
    assert write_pointer("a/b", 0, "~1", "") == "/a~1b/0/~01/"
    assert read_pointer("/a~1b/0/~01/") == ["a/b", "0", "~1", ""]
    assert (write_pointer(), read_pointer("")) == ("", [])
