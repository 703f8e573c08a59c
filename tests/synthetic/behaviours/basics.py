"""What every application does."""

from functools import partial
from statistics import mode

from tests.synthetic.design import Behaviours, Scene

behaviours = Behaviours()


@behaviours.add(1)
def plain_reads(design, rng):
    def play(resource, client):
        row = client.row(resource)
        client.get(row)
        if client.option([True, False]):
            client.list(resource, row.scope)

    for resource in design.app.resources:
        if "get" in resource.operations and resource.seeded:
            yield Scene("read", partial(play, resource))


@behaviours.add(1, when=lambda design: design.conventions.paging != "none")
def paging(design, rng):
    def walk(resource, client):
        scope = mode(row.scope for row in resource.rows) if client.careful else client.row(resource).scope
        size = client.option([2, 3] if client.careful else range(1, 8))
        params = design.app.paging.sized(size) | resource.everything
        for _ in range(4 if client.careful else 2):
            params = params and client.list(resource, scope, params).following

    for resource in (design.groups, design.items):
        yield Scene("read", partial(walk, resource))


@behaviours.add(1)
def create(design, rng):
    def play(resource, client):
        client.read_back(client.create(resource, share=client.option([1, 0]) if client.careful else 0.5))

    for resource in design.writable:
        yield Scene("write", partial(play, resource))


@behaviours.add(1)
def update(design, rng):
    def play(resource, client):
        row, fields = client.row(resource), resource.sendable(creating=False)
        if client.careful:
            fields = client.option([fields[::2], fields[1::2] or fields])
        else:
            fields = client.rng.sample(fields, min(len(fields), client.rng.randint(1, 2)))
        client.update(row, {field.name: client.other_value(row, field) for field in fields})
        client.read_back(row)

    for resource in design.writable:
        yield Scene("write", partial(play, resource))


@behaviours.add(1)
def delete(design, rng):
    def unused(row):
        return not design.app.dependants(row)

    def play(resource, client):
        if not any(map(unused, resource.live)):
            client.read_back(client.create(resource))
        row = client.row(resource, unused)
        client.delete(row)
        client.read_back(row)

    for resource in design.writable:
        yield Scene("write", partial(play, resource))
