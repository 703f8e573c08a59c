"""Calls that an application refuses. The capture shows each kind on one operation; probes also try its siblings."""

from functools import partial

from tests.synthetic.design import Behaviours, Scene

behaviours = Behaviours()


def _absent_path(client, row):
    *above, (resource, _) = row.path
    return (*above, (resource, client.absent_key(resource, scope=row.scope)))


@behaviours.add(1)
def missing_row(design, rng):
    def play(resource, client):
        row = client.row(resource)
        verbs = [verb for verb in ("get", "update", "delete") if not resource.operations[verb].if_absent]
        verb = client.option(verbs if resource is design.items or not client.careful else ["get"])
        title = {resource.title: resource.fields[resource.title].sample(client.rng)}
        body = client.update_body(row, title) if verb == "update" else None
        client.call(resource, verb, body=body, path=_absent_path(client, row))

    for resource in design.writable:
        yield Scene("error", partial(play, resource))


@behaviours.add(1, when=lambda design: design.items.nested)
def missing_parent(design, rng):
    items = design.items

    def play(client):
        verb, body = client.option([("list", None), ("create", items.body(client.values(items)))])
        client.call(items, verb, body=body, path=_absent_path(client, client.row(design.groups)))

    yield Scene("error", play)


@behaviours.add(1)
def missing_member(design, rng):
    def play(client):
        resource = client.option([design.groups, design.items])
        body = resource.body(client.values(resource, share=1))
        del body[resource.title]
        client.submit(resource, client.scope(resource), body)

    yield Scene("error", play)


def _sending(resource, field, bad_value):
    """A scene that sends a bad value, and checks that nothing came of it."""

    def play(client):
        row, bad = client.row(resource), {field.sent_name: bad_value(client)}
        if client.careful or field.fixed or client.rng.random() < 0.6:
            client.call(resource, "create", row.scope, body=resource.body(client.values(resource)) | bad)
            client.list_beside(row)
        else:
            client.call(resource, "update", row, body=client.update_body(row, {}) | bad)
            client.get(row)

    return Scene("error", play)


@behaviours.add(0.6, when=lambda design: design.owner or not design.items.nested)
def missing_reference(design, rng):
    reference = design.owner or design.items.parent
    target = reference.target
    field = target.title if reference.by_name else target.id
    yield _sending(design.items, reference, lambda client: client.absent_key(target, field))


@behaviours.add(0.3)
def wrong_type(design, rng):
    yield _sending(design.items, design.amount, lambda client: client.rng.choice(["many", "lots", "n/a", "ten"]))


@behaviours.add(0.3)
def wrong_choice(design, rng):
    yield _sending(design.items, design.state, lambda client: client.rng.choice(["bogus", "later", "unknown", "zzz"]))


@behaviours.add(0.18)
def wrong_format(design, rng):
    yield _sending(design.items, design.day, lambda client: client.rng.choice(["tomorrow", "31/12/2025", "soon"]))


@behaviours.add(0.55)
def duplicate(design, rng):
    def install(resource):
        title = resource.fields[resource.title]
        title.unique = True

        def play(client):
            taken = client.row(resource)
            if client.option([True, False]):
                client.create(resource, {title.name: taken.title})
            else:
                client.update(client.row(resource, lambda row: row is not taken), {title.name: taken.title})
            client.list_beside(taken)

        return Scene("error", play)

    return [install(resource) for resource in (design.groups, design.tags) if resource]


@behaviours.add(0.4, when=lambda design: design.conventions.paging == "pages")
def page_out_of_range(design, rng):
    paging = design.app.paging
    paging.strict = True

    def play(client):
        row = client.row(design.items)
        client.list(design.items, row.scope, paging.sized(10) | {paging.position: client.rng.randint(6, 99)})

    yield Scene("error", play)
