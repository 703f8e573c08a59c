"""What follows from a change."""

from tests.synthetic.app.schema import Field
from tests.synthetic.design import Behaviours, Scene

behaviours = Behaviours()


@behaviours.add(0.18)
def soft_delete(design, rng):
    app, items = design.app, design.items
    trash = items.trash = items.add(Field(rng.choice(["deleted_at", "archived_at", "trashed_at"]))).name
    lift = rng.choice(["include_deleted", "with_archived", "show_all"])
    items.filters[lift] = lambda row, lifted: lifted or not row[trash]
    items.default_filters[lift], items.everything[lift] = False, True
    app.route(items, "restore", "POST", lambda row, call: app.change(row, {trash: None}), route="restore")

    def seed(client):
        for item in items.rows[-2:]:
            client.delete(item)

    def play(client):
        item = client.row(items)
        client.delete(item)
        client.list_beside(item, {lift: True})
        client.call(items, "restore", item)
        client.read_back(item)

    yield from (Scene("seed", seed), Scene("write", play))


@behaviours.add(0.3, when=lambda design: design.conventions.delete_answer != "row")
def repeated_delete(design, rng):
    """Deleting a row that is not there succeeds."""
    for resource in design.writable:
        resource.operations["delete"].if_absent = lambda parent, call: None

    def play(client):
        row = client.create(client.option(design.writable))
        client.read_back(row)
        client.delete(row)
        client.delete(row)
        client.list_beside(row)

    yield Scene("write", play)


@behaviours.add(0.22)
def closing_time(design, rng):
    items, state = design.items, design.state
    name, final = rng.choice(["closed_at", "completed_at", "finished_at"]), state.choices[-1]
    items.add(Field(name))
    items.on_save.append(
        lambda row, before: row.update({name: (row[name] or design.app.now) if row[state.name] == final else None})
    )

    def play(client):
        item = client.row(items, lambda row: row[state.name] != final)
        for value in client.option([[final], [final, state.default]]):
            client.update(item, {state.name: value})
            client.read_back(item)

    yield Scene("write", play)


@behaviours.add(0.13)
def history_rows(design, rng):
    app, items, state = design.app, design.items, design.state
    log = design.resource(rng.choice(["event", "transition", "change"]), "new_value", seeded=0, writable=False)
    log.add(Field("new_value"))
    log.add(Field("old_value"))
    log.add(Field("happened_at", default=lambda row: app.now))
    design.adopt(log, items, nested=True)
    del log.operations["get"]

    def record(item, before):
        if before and before[state.name] != item[state.name]:
            app.insert(log, {log.parent.name: item, "old_value": before[state.name], "new_value": item[state.name]})

    def move_on(client):
        item = client.row(items)
        client.update(item, {state.name: client.other_value(item, state)})
        client.read_back(item)
        client.list(log, item)

    items.on_save.append(record)
    yield from [Scene("seed", move_on)] * 4
    yield Scene("write", move_on)
    yield Scene("after", lambda client, item: client.list(log, item), items)


@behaviours.add(0.08, when=lambda design: not design.speaks("graphql"))
def reading_marks_as_seen(design, rng):
    items = design.items
    seen = items.add(Field(rng.choice(["seen", "read", "viewed"]), default=False)).name

    def get(item, call):
        item[seen] = True
        return item

    def play(client):
        if all(row[seen] for row in items.live):
            client.list_beside(client.create(items), items.everything)
        item = client.row(items, lambda row: not row[seen])
        client.get(item)
        client.list_beside(item, items.everything)

    items.operations["get"].handler = get
    yield Scene("write", play)
