"""How rows get their serials, slugs, times and authors."""

from itertools import count

from tests.synthetic import vocabulary
from tests.synthetic.app.conventions import CLOCKS
from tests.synthetic.app.schema import Field, Reference
from tests.synthetic.design import Behaviours, Scene

behaviours = Behaviours()


@behaviours.add(0.25, when=lambda design: design.conventions.ids.startswith("serial"))
def shared_sequence(design, rng):
    design.app.shares_sequence = True

    def play(client):
        for resource in client.rng.sample(design.writable, 2):
            client.read_back(client.create(resource))

    yield Scene("write", play)


@behaviours.add(0.22)
def unique_slugs(design, rng):
    items, first = design.items, rng.choice([1, 2])

    def free_slug(item):
        base, taken = vocabulary.slug(item.title), {row["slug"] for row in items.rows}
        return next(slug for n in count(first - 1) if (slug := f"{base}-{n}" if n >= first else base) not in taken)

    items.add(Field("slug", default=free_slug))
    yield Scene("write", lambda client: client.read_back(client.create(items, {items.title: client.row(items).title})))


@behaviours.add(0.85)
def timestamps(design, rng):
    created, updated = design.stamps = rng.choice(vocabulary.STAMPS)
    for resource in design.writable:
        resource.add(Field(created, default=lambda row: design.app.now))
        if resource is not design.tags:
            resource.add(Field(updated))
            resource.on_save.append(lambda row, before: row.update({updated: design.app.now}))
    return ()


@behaviours.add(0.12, when=lambda design: design.stamps and not design.speaks("graphql"))
def clock_per_view(design, rng):
    """Lists were written by someone else, who spelt times differently."""
    spell = CLOCKS[rng.choice([name for name in CLOCKS if name != design.conventions.clock])]

    def respell(view, row, call):
        listed = call and call.operation.verb == "list"
        return view | {name: spell(view[name]) for name in design.stamps if listed}

    design.items.presenters.append(respell)
    yield Scene("read", lambda client: client.list_beside(client.row(design.items)))


@behaviours.add(0.25)
def acting_user(design, rng):
    app, resource = design.app, design.notes or design.items
    name = rng.choice(["author", "creator", "created_by"])
    author = Reference(name, default=lambda row: design.people.rows[0], target=design.people)
    author.sample, author.embedded = None, design.has("embedded_references")
    resource.add(author)
    app.route(design.people, "me", "GET", lambda row, call: design.people.rows[0], on="nothing", route="me")

    def share_out(client):
        for row in resource.rows:
            row[name] = client.row(design.people)

    yield Scene("seed", share_out)
    yield Scene("read", lambda client: client.call(design.people, "me"))
