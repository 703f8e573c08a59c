"""Values worked out from other rows, or from the clock."""

from tests.synthetic.app.conventions import CLOCKS
from tests.synthetic.app.schema import Reference
from tests.synthetic.app.styles import ORIGIN
from tests.synthetic.design import Behaviours, Scene

behaviours = Behaviours()


def _roll_up(design, members):
    """Give each group members that are computed from its items."""

    def over_items(compute):
        return lambda group: compute([item for item in design.items.live if item.parent is group])

    design.groups.computed |= {name: over_items(compute) for name, compute in members.items()}
    yield Scene("read", lambda client: client.get(client.row(design.groups)))
    if sum(design.has(name) for name in ("counts", "sums", "latest_of_group")) == 1:
        yield Scene("after", lambda client, item: client.get(item.parent), design.items)


@behaviours.add(0.35)
def counts(design, rng):
    state, items = design.state, design.items
    members = {rng.choice([f"{items.singular}_count", f"num_{items.plural}", "size"]): len}
    if rng.random() < 0.5:
        name = f"{state.default.lower()}_{items.plural}"
        members[name] = lambda rows: sum(row[state.name] == state.default for row in rows)
    return _roll_up(design, members)


@behaviours.add(0.13)
def sums(design, rng):
    name = design.amount.name
    return _roll_up(design, {f"total_{name}": lambda rows: sum(row[name] for row in rows)})


@behaviours.add(0.13)
def latest_of_group(design, rng):
    items = design.items
    return _roll_up(design, {f"latest_{items.singular}": lambda rows: items.brief(rows[-1]) if rows else None})


def _report(design, verb, compute):
    """A read of its own that sums up all the items."""
    items = design.items
    design.app.route(
        items, verb, "GET", lambda row, call: compute(items.live), on="nothing", route=verb, returns="value"
    )
    yield Scene("read", lambda client: client.call(items, verb))
    yield Scene("after", lambda client, item: client.call(items, verb), items)


@behaviours.add(1, when=lambda design: design.conventions.totals == "separate")
def counting_call(design, rng):
    """Lists give no total. Another call does, under the same filters."""
    app = design.app

    def total(scope, call):
        return {app.paging.total: len(app.matching(scope, call))}

    def count_beside(client, row):
        client.call(row.resource, "count", row.scope)

    def play(client):
        count_beside(client, client.row(client.option([design.groups, design.items])))

    for resource in (design.groups, design.items):
        app.route(resource, "count", "GET", total, on="scope", route="count", returns="value")
        yield Scene("after", count_beside, resource)
    yield Scene("read", play)


@behaviours.add(0.13)
def statistics(design, rng):
    state = design.state

    def compute(rows):
        tally = {value.lower(): sum(row[state.name] == value for row in rows) for value in state.choices}
        return {"total": len(rows), f"by_{state.name}": tally}

    return _report(design, rng.choice(["stats", "overview"]), compute)


@behaviours.add(0.1)
def distinct_values(design, rng):
    name = design.day.name
    return _report(design, "dates", lambda rows: sorted({row[name] for row in rows if row[name]}))


@behaviours.add(0.12, when=lambda design: not design.groups.replaces)
def tree(design, rng):
    groups = design.groups
    above = groups.add(Reference("parent", target=groups, fixed=True, by_name=groups.key == groups.title))
    above.sample = None

    def below(parent):
        return [row for row in groups.rows if row["parent"] is parent]

    def seed(client):
        for index, group in enumerate(groups.rows[2:6], start=2):
            group["parent"] = groups.rows[client.rng.randrange(index)]
        above.sample = lambda rng: rng.choice(groups.rows)

    def play(client):
        parent = client.row(groups)
        client.read_back(client.create(groups, {"parent": parent}))
        client.get(parent)

    groups.computed["children"] = lambda group: [groups.brief(row) for row in below(group)]
    yield from (Scene("seed", seed), Scene("write", play))


@behaviours.add(0.12)
def comparison_with_now(design, rng):
    day, items = design.day, design.items

    def late(item):
        return bool(item[day.name]) and item[day.name] < CLOCKS["iso"](design.app.now)

    def play(client):
        item = client.row(items)
        month = client.option(["2025-02", "2025-11"])
        client.update(item, {day.name: f"{month}-{client.rng.randint(10, 28)}"})
        client.read_back(item)

    items.computed[rng.choice(["overdue", "is_late", "expired"])] = late
    yield Scene("write", play)


@behaviours.add(0.25)
def text_template(design, rng):
    def address(row):
        return ORIGIN + "".join(f"/{resource.plural}/{key}" for resource, key in row.path)

    name = rng.choice(["url", "href", "web_url"])
    for resource in (design.groups, design.items):
        resource.computed[name] = address
    return ()
