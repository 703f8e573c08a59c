"""What a write does with the values that it is sent, and with those that it is not."""

from tests.synthetic import vocabulary
from tests.synthetic.app.conventions import Verbatim
from tests.synthetic.app.schema import Field, Resource
from tests.synthetic.design import Behaviours, Scene, choice

behaviours = Behaviours()


@behaviours.add(0.15)
def replace(design, rng):
    groups = design.groups
    groups.replaces, groups.operations["update"].method = True, "PUT"

    def play(client):
        group = client.row(groups)
        client.update(group, {design.kind.name: client.rng.choice(design.kind.choices[1:])})
        client.get(group)
        client.call(groups, "update", group, body={groups.title: group.title})
        client.read_back(group)

    yield Scene("write", play)


def _merged(old, new):
    return old | {name: _merged(old[name], value) if isinstance(value, dict) else value for name, value in new.items()}


def _object_field(design, rng, merge):
    def sample(rng):
        alerts = {"channel": rng.choice(["mail", "chat", "pager"]), "every": rng.randint(2, 60)}
        return {"layout": rng.choice(["grid", "list", "compact"]), "alerts": alerts}

    default = {"layout": "list", "alerts": {"channel": "mail", "every": 15}}
    field = design.items.add(Field(rng.choice(["options", "config", "preferences"]), sample, default, merge=merge))

    def play(client):
        item = client.row(design.items)
        new = client.other_value(item, field)
        parts = [{"layout": new["layout"]}, {"alerts": {"every": new["alerts"]["every"]}}]
        client.update(item, {field.name: client.option(parts)})
        client.read_back(item)

    yield Scene("write", play)


@behaviours.add(0.14, when=lambda design: not design.speaks("graphql"))
def shallow_merge(design, rng):
    return _object_field(design, rng, lambda old, new: old | new)


@behaviours.add(0.14, when=lambda design: not design.has("shallow_merge"))
def deep_merge(design, rng):
    return _object_field(design, rng, _merged)


@behaviours.add(0.2)
def key_value_upsert(design, rng):
    app, resource = design.app, rng.choice([design.groups, design.items])
    name, as_list = rng.choice(["attributes", "properties", "annotations"]), rng.random() < 0.5
    resource.add(Field("pairs", default={}, hidden=True))
    resource.computed[name] = lambda row: (
        [{"key": key, "value": value} for key, value in row["pairs"].items()] if as_list else Verbatim(row["pairs"])
    )

    def put(row, call):
        app.change(row, {"pairs": row["pairs"] | {call.body["key"]: call.body["value"]}})

    def drop(row, call):
        app.change(row, {"pairs": {key: value for key, value in row["pairs"].items() if key != call.params["key"]}})

    app.route(resource, "set_entry", "POST", put, route=name, returns="nothing", takes_body=True)
    app.route(resource, "delete_entry", "DELETE", drop, route=f"{name}/{{key}}", returns="nothing")

    def seed(client):
        for row in resource.rows[1:]:
            keys = client.rng.sample(list(vocabulary.SETTINGS), client.rng.randint(1, 2))
            row["pairs"] = {key: client.rng.choice(vocabulary.SETTINGS[key]) for key in keys}

    def play_put(client):
        row = client.row(resource, lambda row: row["pairs"])
        key = client.option([next(iter(row["pairs"])), client.rng.choice(vocabulary.NOUNS)])
        client.call(resource, "set_entry", row, body={"key": key, "value": client.rng.choice(vocabulary.ADJECTIVES)})
        client.read_back(row)

    def play_drop(client):
        row = client.row(resource, lambda row: row["pairs"])
        client.call(resource, "delete_entry", row, {"key": client.rng.choice(list(row["pairs"]))})
        client.read_back(row)

    yield from (Scene("seed", seed), Scene("write", play_put), Scene("write", play_drop))


@behaviours.add(0.14)
def create_or_update(design, rng):
    app, groups = design.app, design.groups

    def upsert(scope, call):
        same = [row for row in groups.rows if row.title == call.body[groups.title]]
        if same:
            return app.change(same[0], {design.kind.name: call.body[design.kind.name]})
        return app.create(groups, call.body)

    app.route(groups, "upsert", "PUT", upsert, on="nothing", takes_body=True)

    def play(client):
        values = client.values(groups, share=0) | {design.kind.name: design.kind.sample(client.rng)}
        if client.option([True, False, True, False]):
            group = client.row(groups)
            values = {name: group[name] for name in values} | {design.kind.name: client.other_value(group, design.kind)}
        client.call(groups, "upsert", body=groups.body(values))
        client.read_back(next(row for row in groups.rows if row.title == values[groups.title]))

    yield Scene("write", play)


@behaviours.add(0.12)
def default_from_parent(design, rng):
    currency = design.groups.add(choice("currency", ("EUR", "USD", "JPY", "CHF")))
    design.items.add(Field("currency", currency.sample, lambda item: item.parent["currency"]))

    def play(client):
        group = client.row(design.groups)
        client.update(group, {currency.name: client.option(currency.choices[1:3])})
        client.get(group)
        client.read_back(client.create(design.items, {design.items.parent.name: group}, share=0))

    yield Scene("write", play)


@behaviours.add(0.2)
def settings_document(design, rng):
    """One document of settings, of which one is a new item's default."""
    app, noun = design.app, rng.choice(["settings", "preferences", "configuration"])
    resource, languages = Resource(noun, noun, "", seeded=0, writable=False), ["de", "en", "fr", "ja", "pt"]
    settings = {"site_name": vocabulary.title(rng), "default_language": "en", "retention_days": 30}
    design.items.add(Field("language", lambda rng: rng.choice(languages), lambda item: settings["default_language"]))

    def write(row, call):
        settings.update(call.body)
        return dict(settings)

    app.resources.append(resource)
    app.route(resource, "read", "GET", lambda row, call: dict(settings), on="nothing", returns="value")
    app.route(resource, "write", "PATCH", write, on="nothing", returns="value", takes_body=True)

    def play(client):
        language = client.rng.choice([each for each in languages if each != settings["default_language"]])
        other = client.option(
            [{"site_name": vocabulary.title(client.rng)}, {"retention_days": client.rng.randint(2, 99)}]
        )
        client.call(resource, "write", body={"default_language": language} | other)
        client.call(resource, "read")
        client.read_back(client.create(design.items, share=0))

    yield Scene("read", lambda client: client.call(resource, "read"))
    yield Scene("write", play)


@behaviours.add(0.18)
def stale_version(design, rng):
    items = design.items
    if design.stamps and not design.has("clock_per_view") and rng.random() < 0.4:
        items.guard = design.stamps[1]
    else:
        name = items.guard = items.add(Field(rng.choice(["version", "revision", "lock_version"]), default=0)).name
        items.on_save.append(lambda row, before: row.update({name: row[name] + 1}))

    def play(client):
        item = client.row(items)
        client.get(item)
        late = client.update_body(item, {design.text.name: design.text.sample(client.rng)})
        client.update(item, {design.amount.name: client.other_value(item, design.amount)})
        client.call(items, "update", item, body=late)
        client.get(item)

    yield Scene("error", play)
