"""Own and grown rows keep the lines of the user's schema."""

import json
from collections import Counter

import pytest

import reapipe
from tests.support.har import entry, write_har

LINES = 'name.required = true\nkind.choices = ["office", "home"]\nprice.unique = true\nnote.unique = ["kind"]\n'


@pytest.fixture
def shop(tmp_path):
    """Loads a shop with some lines about its items. Its two recorded items for the home have one price."""
    held = [("pen", "office", 3), ("ink", "office", 5), ("mug", "home", 9), ("rug", "home", 9)]
    items, calls = [], []
    for number, (name, kind, price) in enumerate([*held, ("cap", "home", 7), ("pad", "office", 2)], 1):
        sent = {"name": name, "kind": kind, "price": price, "note": f"n{number % 2}{'x' * (number > 4)}"}
        items = [*items, item := {"id": number, **sent}]
        calls += [entry("POST", "/api/items", item, sent=sent, status=201)] * (number > len(held))
        calls += [entry("GET", "/api/items", items), entry("GET", f"/api/items/{number}", item)] * (number >= len(held))
    capture = write_har(tmp_path / "shop.har", *calls)

    def load(lines=LINES, **options):
        (schema := tmp_path / "schema.toml").write_text(f"[tables.items.columns]\n{lines}")
        return reapipe.load(capture, schema=schema, **options)

    return load


@pytest.mark.parametrize(
    ("rows", "said"),
    [
        (",home,1,a", "items.csv:2: A row of items needs its name, which the schema requires."),
        ("null,home,1,a", "items.csv:2: A row of items needs its name"),
        ("wax,hoem,1,a", "items.csv:2: Unknown kind 'hoem'. Did you mean 'home'?"),
        ("wax,home,1,a\nnib,home,1.0,b", "items.csv:3: Another row has the price '1'."),
        ("wax,home,1,a\nnib,office,2,a\ntag,home,3,a", "items.csv:4: Another row has the note 'a' and the same kind."),
    ],
)
def test_a_row_that_breaks_a_line(shop, folder, rows, said):
    data = folder(items_csv=f"name,kind,price,note\n{rows}\n")
    with pytest.raises(reapipe.Refusal) as refused:
        shop(start_data=data)
    assert said in refused.value.cause
    assert shop("name.required = false\nkind.choices = []\nprice.unique = false\n", start_data=data)


@pytest.mark.parametrize(
    ("column", "value", "said"),
    [("kind", "hoem", "Did you mean 'home'"), ("name", None, "needs its name"), ("price", 9, "has the price '9'")],
)
def test_a_state_document_that_breaks_a_line(shop, tmp_path, column, value, said):
    document = (environment := shop()).start().dump()
    assert environment.starting_from(document), "what the capture contradicts is not the user's mistake"
    first = document["rea_state"]["entities"][0]
    first["fields"][column], first["record_ordinals"] = value, []
    (file := tmp_path / "state.json").write_text(written := json.dumps(document, indent=1))
    line = written[: written.index(f'"{column}": ')].count("\n") + 1

    with pytest.raises(reapipe.Refusal, match=f"state.json:{line}: .*{said}"):
        environment.starting_from(file)
    with pytest.raises(ValueError, match=f"/entities/0/fields/{column}: .*{said}"):
        environment.starting_from(document)


def test_grown_rows_keep_the_lines(shop):
    items = shop(grow=60).start().call("get_items").body
    assert len(items) == 60
    assert [price for price, count in Counter(item["price"] for item in items).items() if count > 1] == [9]
    assert [item["price"] for item in items].count(9) == 2
    assert len({(item["kind"], item["note"]) for item in items}) == 60


def test_growth_ends_with_the_free_choices(shop):
    choices = ["pen", "ink", "mug", "rug", "cap", "pad", "wax"]
    items = shop(f"name.choices = {choices}\nname.unique = true\n", grow=60).start().call("get_items").body
    assert sorted(item["name"] for item in items) == sorted(choices)


def test_an_example_that_breaks_a_line_is_not_copied(shop):
    items = shop('kind.choices = ["office"]\n', grow=30).start().call("get_items").body
    assert Counter(item["kind"] for item in items) == {"office": 28, "home": 2}
