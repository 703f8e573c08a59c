"""A small shop, and its copy under a rules file."""

from textwrap import dedent

import reapipe
from tests.support.har import entry, write_har

MISSING = {"message": "no such item"}


def shop_calls():
    """The shop works out `gross` by a rule that the learner cannot find. Restocking is never read back."""
    url, shelves = "/api/items", [{"id": 1, "name": "Top"}, {"id": 2, "name": "Low"}]
    items = [
        {"id": 1, "name": "pen", "price": 10, "gross": 19, "shelf_id": 1, "created": "2025-03-01T10:00:00Z"},
        {"id": 2, "name": "ink", "price": 25, "gross": 39, "shelf_id": 2, "created": "2025-04-01T10:00:00Z"},
        {"id": 3, "name": "nib", "price": 4, "gross": 9, "shelf_id": 1, "created": "2025-05-01T10:00:00Z"},
    ]
    calls = [entry("GET", "/api/shelves", shelves), entry("GET", url, items), entry("GET", f"{url}/1", items[0])]
    for name, price, gross, shelf in (("pad", 42, 59, 2), ("cap", 60, 79, 1)):
        sent = {"name": name, "price": price, "shelf_id": shelf}
        item = {"id": len(items) + 1, "name": name, "price": price, "gross": gross, "shelf_id": shelf}
        items.append(item | {"created": f"2026-01-01T00:00:{len(calls):02}Z"})
        calls += [entry("POST", url, items[-1], sent=sent, status=201), entry("GET", url, items)]
    for place, name in ((0, "quill"), (1, "dye")):
        items[place] = items[place] | {"name": name}
        calls.append(entry("PATCH", f"{url}/{place + 1}", items[place], sent={"name": name}))
        calls.append(entry("GET", f"{url}/{place + 1}", items[place]))
    calls += [entry("DELETE", f"{url}/{items.pop()['id']}", status=204), entry("GET", url, items)]
    calls.append(entry("GET", f"{url}/99", MISSING, status=404))
    calls += [entry("POST", "/api/restock", {"ok": True}, sent={"item": item, "count": 5}) for item in (1, 2)]
    return calls


GROSS = """
@rules.column("items", "gross")
def gross(row, state):
    return round(row["price"] * 1.2) // 10 * 10 + 9
"""


def write_rules(folder, *texts):
    """The first text begins on line 4."""
    path = folder / "rules.py"
    path.write_text("import reapipe\n\nrules = reapipe.Rules()\n" + "".join(dedent(t).lstrip("\n") for t in texts))
    return path


def write_shop(folder):
    return write_har(folder / "shop.har", *shop_calls())


def ruled_shop(folder, *texts, **options):
    return reapipe.load(write_shop(folder), rules=write_rules(folder, *texts), **options)
