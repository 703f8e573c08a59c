"""Seeded calls and documents: recorded ones, with parts swapped, dropped or given the wrong type."""

from msgspec.structs import replace

from reapipe.model.exchange import Body
from reapipe.model.routing import path_for

ODD_TEXTS = (
    "", " ", "0", "-1", "1e9", "9" * 30, "1.5", "null", "true", "a/b", "%", "*", "#", "+3", "\x00", "é\u202e😀", "'\"(",
    "a,b", "[]", '{"a": [', "0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59Z", "x" * 300,
)  # fmt: skip
ODD_VALUES = (
    *ODD_TEXTS, None, True, False, 0, -1, 2, 2**70, 10**400, 0.5, 1e308, [], {}, [None], [[]], [{}],
    [1, "a", {"id": []}], {"id": None}, {"id": 1}, {"#": "1", "#guessed": 3, "#rest": 1}, {"key": {}, "value": []},
)  # fmt: skip


def mutated(random, value, others=ODD_VALUES):
    """A copy of a JSON value with one change somewhere in it."""
    if not value or not isinstance(value, dict | list) or random.random() < 0.1:
        return random.choice(others)
    copy, move = value.copy(), random.random()
    place = random.choice(list(value)) if isinstance(value, dict) else random.randrange(len(value))
    if move < 0.15:
        del copy[place]
    elif move < 0.25 and isinstance(copy, list):
        copy.append(copy[place])
    elif move < 0.25:
        copy[random.choice(ODD_TEXTS)] = copy[place]
    else:
        copy[place] = mutated(random, value[place], others)
    return copy


def calls(random, environment, count):
    """Every tool is as likely as any other. A third of the calls are as recorded."""
    records = environment.recordings.of
    tools = [tool for tool in environment.tools if records[tool.name]]
    for _ in range(count):
        tool = random.choice(tools)
        request = random.choice(records[tool.name]).request
        for _ in range(random.randrange(3)):
            request = _varied(random, environment, tool, request)
        yield request


def _varied(random, environment, tool, request):
    move, match = random.random(), environment.router.match(request)
    if move < 0.25 and match and match.tool is tool and tool.parameters:
        parameter = random.choice(tool.parameters)
        value = random.choice(random.choice([parameter.observed or ODD_TEXTS, ODD_TEXTS]))
        return replace(request, path=path_for(tool, match.path | {parameter.name: value}))
    if request.body.kind == "empty" and (tool.query or move < 0.5):
        name = random.choice([*tool.query, "id"])
        value = random.choice(random.choice([tool.query.get(name) or ODD_TEXTS, ODD_TEXTS]))
        kept = [pair for pair in request.query if pair[0] != name or random.random() < 0.3]
        return replace(request, query=(*kept, (name, value)))
    body = request.body.value
    if move > 0.8 and isinstance(body, dict) and (members := environment.members(tool.name)):
        body = _with(body, random.choice(list(members)).split("/")[1:], random.choice(ODD_VALUES))
    else:
        body = mutated(random, body)
    return replace(request, body=Body("json", body | tool.envelope if isinstance(body, dict) else body))


def _with(value, steps, new):
    if not steps:
        return new
    if isinstance(value, list) and value:
        return [_with(value[0], steps[1:], new), *value[1:]]
    return value | {steps[0]: _with(value.get(steps[0], {}), steps[1:], new)} if isinstance(value, dict) else value
