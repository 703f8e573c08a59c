"""The order of lists."""

from tests.synthetic import vocabulary
from tests.synthetic.app.schema import Field
from tests.synthetic.design import Behaviours, Scene, choice, unused

behaviours = Behaviours()


def _listing(resource):
    return Scene("read", lambda client: client.list_beside(client.row(resource)))


@behaviours.add(0.14, when=lambda design: design.groups.key != design.groups.title)
def collation(design, rng):
    """Names come in either case, and sort without regard to it."""
    groups = design.groups

    def either_case(rng):
        return rng.choice([str.lower, str.title])(vocabulary.title(rng))

    groups.fields[groups.title].sample = unused(groups, groups.title, either_case)
    groups.default_order = lambda rows: sorted(rows, key=lambda row: row.title.casefold())
    yield _listing(groups)


@behaviours.add(0.12)
def hidden_position(design, rng):
    """A new item goes last, and can be moved to the top."""
    app, items = design.app, design.items

    def positions():
        return [row["position"] for row in items.rows] or [0]

    def play(client):
        item = client.row(items)
        client.call(items, "move_to_top", item)
        client.list_beside(item, items.everything)

    def move(item, call):
        item["position"] = min(positions()) - 1

    items.add(Field("position", default=lambda row: max(positions()) + 1, hidden=True))
    items.default_order = lambda rows: sorted(rows, key=lambda row: row["position"])
    app.route(items, "move_to_top", "POST", move, route="move-to-top", returns="nothing")
    yield from [Scene("seed", play)] * 3
    yield Scene("write", play)


@behaviours.add(0.13, when=lambda design: not design.has("hidden_position"))
def ranked_order(design, rng):
    rank = design.items.add(choice(*rng.choice(vocabulary.RANKS)))
    design.items.default_order = lambda rows: sorted(rows, key=lambda row: -rank.choices.index(row[rank.name]))
    yield _listing(design.items)


@behaviours.add(0.55)
def default_order(design, rng):
    orders = [lambda rows: rows[::-1], lambda rows: sorted(rows, key=lambda row: row.title)]
    if design.stamps:
        orders.append(lambda rows: sorted(rows, key=lambda row: -row[design.stamps[1]]))
    for resource in (design.groups, design.items):
        if resource.default_order is list:
            resource.default_order = rng.choice(orders)
            yield _listing(resource)


# Each gives the parameters that ask for a field in ascending or descending order.
SPELLINGS = [
    lambda field, down: {"sort": "-" * down + field},
    lambda field, down: {"ordering": "-" * down + field},
    lambda field, down: {"sort": field, "direction": "desc" if down else "asc"},
    lambda field, down: {"sort_by": field, "sort_order": "DESC" if down else "ASC"},
    lambda field, down: {"order_by": f"{field} {'desc' if down else 'asc'}"},
    lambda field, down: {"sort": f"{field}:{'desc' if down else 'asc'}"},
    lambda field, down: {"order": field, "reverse": "true" if down else "false"},
]
ODD_SPELLINGS = [
    lambda field, down: {"arrange": "-" * down + field},
    lambda field, down: {"line_up": field, "flow": "down" if down else "up"},
    lambda field, down: {"ranked_on": field, "flipped": "true" if down else "false"},
]


def _sortable(design, rng, names):
    """Let a parameter sort the items by these fields. Ties keep the order of creation."""
    spellings = ODD_SPELLINGS if design.conventions.controls == "odd" else SPELLINGS
    items, spelling, nulls_low = design.items, rng.choice(spellings), rng.random() < 0.5
    asked = {(name, down): spelling(design.conventions.spell(name), down) for name in names for down in (False, True)}
    design.app.order_parameters = list(spelling("", False))

    def order(rows, params):
        for (name, down), wanted in asked.items():
            if wanted.items() <= params.items():
                return sorted(rows, key=lambda row: ((row[name] is None) != nulls_low, row[name]), reverse=down)
        return None

    def play(client):
        shown = [(names[0], False), (names[0], True), *((name, i % 2 == 0) for i, name in enumerate(names[1:]))]
        wanted = asked[client.option(shown if client.careful else asked)]
        size = {} if client.careful else design.app.paging.sized(client.rng.choice([3, 5, 100]))
        client.list_beside(client.row(items), wanted | size)

    items.chosen_order = order
    yield Scene("read", play)


@behaviours.add(0.15)
def order_with_nulls(design, rng):
    return _sortable(design, rng, [design.day.name, design.items.title])


@behaviours.add(0.5, when=lambda design: not design.has("order_with_nulls"))
def chosen_order(design, rng):
    return _sortable(design, rng, [design.amount.name, design.items.title, *(design.stamps or ())[:1]])
