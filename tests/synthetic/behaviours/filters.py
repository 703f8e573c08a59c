"""Parameters that choose rows."""

import json
import operator

from tests.synthetic.app.errors import ApiError
from tests.synthetic.design import Behaviours, Scene

behaviours = Behaviours()


def _trying(resource, params, where=lambda row: True):
    """A scene that lists with parameters made from some row, so that they find something."""

    def play(client):
        row = client.row(resource, where)
        chosen = params(client, row)
        client.list_beside(row, chosen)
        if "count" in resource.operations:
            client.call(resource, "count", row.scope, chosen)

    return Scene("read", play)


@behaviours.add(0.2)
def default_filter(design, rng):
    items, state, lift = design.items, design.state, rng.choice(["all", "any"])
    items.filters[state.name] = lambda row, value: value in (lift, row[state.name])
    items.default_filters[state.name], items.everything[state.name] = state.default, lift
    yield _trying(items, lambda client, row: {state.name: client.option([*state.choices, lift])})


@behaviours.add(0.65)
def field_filter(design, rng):
    def install(resource, name):
        resource.filters[name] = lambda row, value: row[name] == value
        return _trying(resource, lambda client, row: {name: client.option(_held(resource, name))})

    candidates = [(design.groups, design.kind), (design.items, design.flag), (design.items, design.state)]
    for resource, field in rng.sample(candidates, 2):
        if field.name not in resource.filters:
            yield install(resource, field.name)


def _held(resource, name):
    return sorted({row[name] for row in resource.live})


@behaviours.add(0.5, when=lambda design: design.owner or design.links or not design.items.nested)
def reference_filter(design, rng):
    items = design.items

    def install(reference):
        by_title = reference.by_name or rng.random() < 0.4
        name = reference.target.singular if reference.many else reference.name
        name += "" if by_title else f"_{reference.target.id_word}"

        def handles(row):
            return [each.title if by_title else each.id for each in reference.rows(row[reference.name])]

        items.filters[name] = lambda row, value: value in handles(row)
        return _trying(items, lambda client, row: {name: handles(row)[-1]}, handles)

    references = [each for each in (design.owner, design.links, not items.nested and items.parent) if each]
    return [install(reference) for reference in references[:2]]


@behaviours.add(0.22)
def range_filter(design, rng):
    items, name = design.items, rng.choice([design.amount, design.day]).name
    low, high = (
        each.format(name) for each in rng.choice([("min_{}", "max_{}"), ("{}_gte", "{}_lte"), ("{}_from", "{}_to")])
    )
    items.filters[low] = lambda row, value: row[name] is not None and row[name] >= value
    items.filters[high] = lambda row, value: row[name] is not None and row[name] <= value
    yield _trying(items, lambda client, row: {client.option([low, high] * 2): row[name]}, lambda row: row[name])


@behaviours.add(0.18)
def several_values(design, rng):
    resource, field = rng.choice([(design.groups, design.kind), (design.items, design.state)])
    if field.name in resource.default_filters:
        resource, field = design.groups, design.kind
    name, joined = f"{field.name}_in", rng.random() < 0.5
    resource.filters[name] = lambda row, values: row[field.name] in (values.split(",") if joined else values)

    def params(client, row):
        values = [row[field.name], client.other_value(row, field)]
        return {name: ",".join(values) if joined else values}

    yield _trying(resource, params)


@behaviours.add(0.45)
def text_search(design, rng):
    items, name = design.items, rng.choice(["q", "search", "query", "term"])
    searched = [items.title, design.text.name][: rng.randint(1, 2)]
    items.filters[name] = lambda row, text: any(text.lower() in (row[each] or "").lower() for each in searched)

    def params(client, row):
        words = row[client.option([*searched, items.title])].rstrip(".").split()
        return {name: client.option([words[0].lower(), words[-1], words[-1][1:5]])}

    yield _trying(items, params, lambda row: row[design.text.name])


@behaviours.add(0.17)
def lookup_by_unique_field(design, rng):
    resource, name = (design.items, "slug") if design.has("unique_slugs") else (design.people, design.people.title)

    def find(scope, call):
        for row in resource.rows:
            if row[name] == call.params[name]:
                return row
        raise ApiError("not_found", noun=resource.singular, value=call.params[name])

    design.app.route(resource, "find", "GET", find, on="nothing", route=f"by-{name}/{{{name}}}")
    yield Scene("read", lambda client: client.call(resource, "find", params={name: client.row(resource)[name]}))


TESTS = {"eq": operator.eq, "gt": operator.gt, "has": lambda text, part: part.lower() in text.lower()}

# Each syntax: how it joins conditions, and how it writes each test.
SYNTAXES = [
    ("+", {"eq": "{}:{}", "gt": "{}:>{}", "has": "{}:~'{}'"}),
    (" AND ", {"eq": "{} = '{}'", "gt": "{} > {}", "has": "{} LIKE '%{}%'"}),
    (" and ", {"eq": "{} eq '{}'", "gt": "{} gt {}", "has": "contains({},'{}')"}),
    (";", {"eq": "{}=={}", "gt": "{}=gt={}", "has": "{}==*{}*"}),
    (" ", {"eq": "is:{1}", "gt": "{}:>{}", "has": "{1}"}),
    None,  # A JSON object.
]


class Expression(str):
    """The text of a filter, which remembers the conditions that it spells."""

    def __new__(cls, conditions, syntax, spell):
        if syntax:
            text = syntax[0].join(syntax[1][test].format(spell(name), value) for name, test, value in conditions)
        else:
            keys = {"gt": "$gt", "has": "$contains"}
            text = json.dumps({spell(name): {keys[test]: v} if test in keys else v for name, test, v in conditions})
        self = super().__new__(cls, text)
        self.conditions = conditions
        return self

    def passes(self, row):
        return all(TESTS[test](row[name], value) for name, test, value in self.conditions)


@behaviours.add(0.28)
def filter_expression(design, rng):
    items, syntax, name = design.items, rng.choice(SYNTAXES), rng.choice(["filter", "where", "criteria"])
    items.filters[name] = lambda row, expression: expression.passes(row)
    state, amount = design.state.name, design.amount.name

    def params(client, row):
        equal, above = (state, "eq", row[state]), (amount, "gt", max(row[amount] - client.rng.randint(1, 9), 0))
        holds = (items.title, "has", row.title.split()[1])
        conditions = client.option([[equal], [above], [holds], [equal, above], [holds, equal]])
        return items.everything | {name: Expression(conditions, syntax, design.conventions.spell)}

    yield _trying(items, params, lambda row: row[amount])
