"""Writes other than a plain create, update or delete."""

from tests.synthetic import vocabulary
from tests.synthetic.app.errors import ApiError
from tests.synthetic.app.schema import Field
from tests.synthetic.design import Behaviours, Scene

behaviours = Behaviours()


def _action(design, verb, values, where):
    """A POST without a body that changes one item. `where` picks items to try it on, for each of two cases."""
    items = design.items
    design.app.route(items, verb, "POST", lambda row, call: design.app.change(row, values(row)), route=verb)

    def play(client):
        item = client.row(items, lambda row: where(row, client.option([True, False])))
        client.call(items, verb, item)
        client.read_back(item)

    return Scene("write", play)


@behaviours.add(0.25)
def setting_action(design, rng):
    name, (first, *_, last) = design.state.name, design.state.choices
    finish, reopen = rng.choice([("close", "reopen"), ("finish", "reset"), ("complete", "revert")])
    yield _action(design, finish, lambda row: {name: last}, lambda row, _: row[name] != last)
    yield _action(design, reopen, lambda row: {name: first}, lambda row, _: row[name] != first)


@behaviours.add(0.12)
def toggle(design, rng):
    name = design.flag.name
    yield _action(design, "toggle", lambda row: {name: not row[name]}, lambda row, wanted: row[name] == wanted)


@behaviours.add(0.12)
def increment(design, rng):
    verb, name = rng.choice([("vote", "votes"), ("retry", "attempts"), ("like", "like_count")])
    design.items.add(Field(name, default=0))

    def seed(client):
        for item in design.items.rows:
            item[name] = client.rng.randint(0, 12)

    yield Scene("seed", seed)
    yield _action(design, verb, lambda row: {name: row[name] + 1}, lambda row, _: True)


@behaviours.add(0.14)
def copy(design, rng):
    app, items = design.app, design.items
    title, route = rng.choice(["{} (copy)", "Copy of {}"]), rng.choice(["copy", "duplicate", "clone"])

    def duplicate(item, call):
        values = {field.name: item[field.name] for field in items.fields.values() if field.sample}
        return app.insert(items, values | {items.title: title.format(item.title)})

    def play(client):
        client.call(items, "copy", client.row(items))
        client.read_back(items.rows[-1])

    app.route(items, "copy", "POST", duplicate, route=route)
    yield Scene("write", play)


def _named(items, call):
    found, keys = {row.id: row for row in items.rows}, call.body[vocabulary.plural(items.id)]
    for key in keys:
        if key not in found:
            raise ApiError("not_found", noun=items.singular, value=key)
    return [found[key] for key in keys]


def _play_bulk(client, items, verb, body):
    first = client.row(items)
    others = [row for row in items.live if row.scope is first.scope and row is not first]
    chosen = [first, *client.rng.sample(others, min(len(others), client.option([1, 2])))]
    client.call(items, verb, body={vocabulary.plural(items.id): [row.id for row in chosen], **body})
    client.list_beside(first)
    client.read_back(chosen[-1])


@behaviours.add(0.12)
def bulk_update(design, rng):
    app, items, state = design.app, design.items, design.state

    def update(scope, call):
        return {"updated": len([app.change(row, {state.name: call.body[state.name]}) for row in _named(items, call)])}

    returns = "nothing" if design.speaks("graphql") else "value"
    app.route(items, "bulk_update", "POST", update, on="nothing", route="bulk-update", returns=returns, takes_body=True)
    yield Scene("write", lambda c: _play_bulk(c, items, "bulk_update", {state.name: c.option(state.choices[1:])}))


@behaviours.add(0.12)
def bulk_delete(design, rng):
    app, items = design.app, design.items

    def delete(scope, call):
        for row in _named(items, call):
            app.delete(row)

    app.route(
        items, "bulk_delete", "POST", delete, on="nothing", route="bulk-delete", returns="nothing", takes_body=True
    )
    yield Scene("write", lambda client: _play_bulk(client, items, "bulk_delete", {}))


@behaviours.add(0.1, when=lambda design: not design.speaks("form"))
def bulk_create(design, rng):
    app, items = design.app, design.items

    def create(scope, call):
        return [app.create(items, body, scope) for body in call.body[items.plural]]

    def play(client):
        bodies = [items.body(client.values(items)) for _ in range(client.option([2, 3]))]
        client.call(items, "bulk_create", client.scope(items), body={items.plural: bodies})
        client.read_back(items.rows[-1])

    app.route(items, "bulk_create", "POST", create, on="scope", route="batch", returns="rows", takes_body=True)
    yield Scene("write", play)
