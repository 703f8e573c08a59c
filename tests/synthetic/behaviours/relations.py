"""Rows that refer to other rows."""

from tests.synthetic import vocabulary
from tests.synthetic.app.schema import Field, Reference
from tests.synthetic.design import Behaviours, Scene

behaviours = Behaviours()


@behaviours.add(0.65)
def optional_reference(design, rng):
    name = rng.choice(["assignee", "owner", "contact", "reviewer"])
    design.owner = design.items.add(Reference(name, target=design.people))
    return ()


@behaviours.add(0.5)
def many_references(design, rng):
    tags = design.tags = design.resource(design.tag_noun, "name", seeded=7, make=lambda r: r.choice(_TAG_NAMES))
    tags.add(Field("color", lambda rng: f"#{rng.getrandbits(24):06x}", "#cccccc"))
    design.app.resources.sort(key=lambda resource: resource is design.items)  # Items are seeded after their tags.
    links = design.links = design.items.add(Reference(tags.plural, default=[], target=tags, many=True))

    def delete_in_use(client):
        item = client.row(design.items, lambda row: row[links.name])
        client.delete(item[links.name][0])
        client.list(tags)
        client.read_back(item)

    yield Scene("write", delete_in_use)


_TAG_NAMES = vocabulary.ADJECTIVES + vocabulary.NOUNS


@behaviours.add(0.35)
def grandchildren(design, rng):
    name = rng.choice(["text", "content", "message"])
    notes = design.notes = design.resource(design.note_noun, name, seeded=10, make=vocabulary.sentence)
    design.adopt(notes, design.items, nested=rng.random() < 0.6)
    notes.parent.sample = lambda rng: rng.choice(design.items.live[:6])

    def delete_parent(client):
        note = client.row(notes, lambda row: row.parent in design.items.live)
        client.delete(note.parent)
        client.read_back(note)

    yield Scene("write", delete_parent)


def _references(design):
    return [each for each in (design.owner, design.links) if each]


@behaviours.add(0.55)
def embedded_references(design, rng):
    references = _references(design) + [design.items.parent] * (rng.random() < 0.6) or [design.items.parent]
    for reference in references:
        reference.embedded = True

    def rename_target(client):
        reference = client.option(each for each in references if each.target.writable)
        item = client.row(design.items, lambda row: row[reference.name])
        target = reference.rows(item[reference.name])[0]
        title = target.resource.fields[target.resource.title]
        client.update(target, {title.name: title.sample(client.rng)})
        client.get(target)
        client.get(item)

    if any(reference.target.writable for reference in references):
        yield Scene("write", rename_target)


@behaviours.add(0.3, when=_references)
def references_by_name(design, rng):
    reference = rng.choice(_references(design))
    reference.by_name = True

    def play(client):
        item = client.row(design.items)
        client.update(item, {reference.name: client.other_value(item, reference)})
        client.read_back(item)

    yield Scene("write", play)


@behaviours.add(0.5, when=lambda design: design.links)
def link_and_unlink(design, rng):
    app, items, links = design.app, design.items, design.links
    argument = design.tags.singular + ("" if links.by_name else f"_{design.tags.id_word}")

    def link(item, call):
        wanted = [*item[links.name], links.find(call.body[argument])]
        return app.change(item, {links.name: [tag for tag in design.tags.rows if tag in wanted]})

    def unlink(item, call):
        unwanted = links.find(call.params[argument])
        return app.change(item, {links.name: [tag for tag in item[links.name] if tag is not unwanted]})

    returns = rng.choice(["row", "nothing"])
    add, remove = f"add_{design.tags.singular}", f"remove_{design.tags.singular}"
    app.route(items, add, "POST", link, route=links.name, returns=returns, takes_body=True)
    app.route(items, remove, "DELETE", unlink, route=f"{links.name}/{{{argument}}}", returns=returns)

    def play_link(client):
        item = client.row(items, lambda row: row[links.name])
        tag = client.row(design.tags, lambda row: row not in item[links.name])
        client.call(items, add, item, body={argument: links.handle(tag)})
        client.read_back(item)

    def play_unlink(client):
        item = client.row(items, lambda row: row[links.name])
        client.call(items, remove, item, {argument: links.handle(client.rng.choice(item[links.name]))})
        client.read_back(item)

    yield Scene("write", play_link)
    yield Scene("write", play_unlink)


@behaviours.add(0.4, when=lambda design: design.notes and not design.speaks("form"))
def children_through_parent(design, rng):
    app, items, notes = design.app, design.items, design.notes

    def create(scope, call):
        item = app.create(items, call.body, scope)
        for note in call.body.get(notes.plural, []):
            app.insert(notes, {**note, notes.parent.name: item})
        return item

    items.operations["create"].handler = create
    items.computed[notes.plural] = lambda item: [notes.brief(note) for note in notes.rows if note.parent is item]

    def play(client):
        children = [{notes.title: vocabulary.sentence(client.rng)} for _ in range(client.option([2, 1]))]
        body = items.body(client.values(items)) | {notes.plural: children}
        client.get(client.submit(items, client.scope(items), body))
        client.read_back(notes.rows[-1])

    yield Scene("write", play)


@behaviours.add(0.3)
def refuse_delete_in_use(design, rng):
    design.items.parent.on_delete = "restrict"

    def play(client):
        group = client.row(design.items).parent
        client.delete(group)
        client.get(group)

    yield Scene("error", play)


@behaviours.add(0.7, when=lambda design: not design.has("refuse_delete_in_use"))
def cascade(design, rng):
    def play(client):
        item = client.row(design.items)
        client.delete(item.parent)
        client.list_beside(item.parent)
        client.read_back(item)

    yield Scene("last write", play)
