"""Which members an answer has. A GraphQL document settles that for itself."""

from tests.synthetic.design import Behaviours, Scene

behaviours = Behaviours()


def _not_graphql(design):
    return not design.speaks("graphql")


def _either_read(resource, params):
    def play(client):
        client.option([client.get, client.list_beside])(client.row(resource), params(client))

    return Scene("read", play)


@behaviours.add(0.2, when=lambda design: _not_graphql(design) and not design.items.parent.embedded)
def included_members(design, rng):
    items, groups, parameter = design.items, design.groups, rng.choice(["include", "expand", "with"])
    name = f"{groups.singular}_details" if items.parent.by_name else groups.singular

    def include(view, item, call):
        return view | {name: groups.present(item.parent)} if parameter in call.params else view

    items.presenters.append(include)
    yield _either_read(items, lambda client: {parameter: design.conventions.spell(name)})


@behaviours.add(0.2, when=_not_graphql)
def brief_lists(design, rng):
    def shorten(view, item, call):
        left_out = (design.text.name, design.day.name) if call.operation.verb == "list" else ()
        return {name: value for name, value in view.items() if name not in left_out}

    design.items.presenters.append(shorten)
    return ()


@behaviours.add(0.14, when=_not_graphql)
def selected_members(design, rng):
    items, spell, parameter = design.items, design.conventions.spell, rng.choice(["fields", "select"])
    names = [items.title, design.state.name, design.amount.name, design.flag.name]

    def select(view, item, call):
        wanted = call.params.get(parameter)
        return {name: value for name, value in view.items() if not wanted or spell(name) in wanted.split(",")}

    items.presenters.append(select)
    keys = dict.fromkeys([items.id, items.key])
    yield _either_read(items, lambda client: {parameter: ",".join(map(spell, [*keys, *client.rng.sample(names, 2)]))})


@behaviours.add(0.17, when=_not_graphql)
def empty_members_left_out(design, rng):
    def trim(view, row, call):
        return {name: value for name, value in view.items() if value not in (None, "", [], {})}

    for resource in design.app.resources:
        resource.presenters.append(trim)
    return ()
