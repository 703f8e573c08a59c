"""What a request names a row by, where that is not an id which the application minted."""

from tests.synthetic import vocabulary
from tests.synthetic.app.schema import Field, Reference, Resource
from tests.synthetic.design import Behaviours, Scene, choice, unused

behaviours = Behaviours()


def _handle(rng):
    return vocabulary.slug(vocabulary.title(rng))


def _drop_id(resource):
    """Rows have no id, and go by their titles everywhere."""
    del resource.fields[resource.id]
    resource.id = resource.key = resource.title


def _within_groups(design, noun, key, detail):
    """Rows with no id, each named by its group and a key that other groups use too."""
    resource = Resource(noun, vocabulary.plural(noun), detail.name, seeded=8, key=key.name, scoped=True)
    design.adopt(resource, design.groups, nested=True)
    resource.parent.sample = lambda rng: rng.choice(design.groups.rows[1:5])
    key.required = key.unique = key.fixed = True
    resource.add(key)
    resource.add(detail)
    return design.app.mount(resource)


def _namesakes(resource):
    """A scene that changes one of two rows with the same key, and reads both."""

    def namesakes(row):
        return [other for other in resource.rows if other.key == row.key and other is not row]

    def play(client):
        row, detail = client.row(resource, namesakes), resource.fields[resource.title]
        client.update(row, {detail.name: client.other_value(row, detail)})
        client.get(namesakes(row)[0])
        client.read_back(row)

    return Scene("write", play)


@behaviours.add(0.2)
def client_chosen_ids(design, rng):
    groups = design.groups
    groups.add(Field(groups.id, unused(groups, groups.id, _handle), required=True, unique=True, fixed=True))
    yield Scene("write", lambda client: client.read_back(client.create(groups)))


@behaviours.add(0.6, when=lambda design: design.has("client_chosen_ids"))
def put_creates(design, rng):
    """A PUT makes the group that it names, or replaces it."""
    groups = design.groups
    design.app.write_by_put(groups)

    def play(client):
        group = client.create(groups, share=1)
        client.read_back(group)
        client.call(groups, "update", group, body={groups.title: group.title})
        client.read_back(group)

    yield Scene("write", play)


@behaviours.add(0.3, when=lambda design: not design.has("client_chosen_ids"))
def renamed_key(design, rng):
    """Groups go by their names, which can change."""
    groups = design.groups
    groups.key, design.items.parent.by_name = groups.title, True
    name = groups.add(Field(groups.title, unused(groups, groups.title, _handle), required=True, unique=True))

    def play(client):
        item = client.row(design.items)
        old = item.parent.path
        client.update(item.parent, {name.name: name.sample(client.rng)})
        client.call(groups, "get", path=old)
        client.read_back(item.parent)
        client.read_back(item)

    yield Scene("write", play)


@behaviours.add(0.6, when=lambda design: design.has("renamed_key"))
def natural_key(design, rng):
    _drop_id(design.groups)
    return ()


@behaviours.add(0.5, when=lambda design: design.items.nested)
def numbers_per_parent(design, rng):
    items = design.items

    def next_number(item):
        sequence = design.app.serials[item.parent] = design.app.serials.get(item.parent, 0) + 1
        return sequence

    items.key, items.scoped = items.add(Field("number", default=next_number)).name, True

    def play(client):
        group = client.row(design.groups)
        client.read_back(client.create(items, {items.parent.name: group}))

    yield Scene("write", play)


@behaviours.add(0.2)
def people_without_ids(design, rng):
    _drop_id(design.people)
    return ()


@behaviours.add(0.6, when=lambda design: design.has("client_chosen_ids", "renamed_key"))
def composite_key(design, rng):
    noun, names = rng.choice(["channel", "section", "lane"]), rng.sample(vocabulary.NOUNS, 7)
    name, note = Field("name", lambda rng: rng.choice(names)), Field("purpose", vocabulary.sentence, "")
    resource = _within_groups(design, noun, name, note)
    if rng.random() < 0.5:
        design.app.write_by_put(resource)
    yield _namesakes(resource)


@behaviours.add(0.3)
def link_rows(design, rng):
    """People have roles in groups."""
    person = Reference(design.people.singular, target=design.people, by_name=rng.random() < 0.4)
    role = choice(*rng.choice(vocabulary.ROLES))
    resource = _within_groups(design, rng.choice(["membership", "collaborator", "participant"]), person, role)
    design.app.write_by_put(resource)
    yield _namesakes(resource)
