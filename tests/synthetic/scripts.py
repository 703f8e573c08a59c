"""What is done while recording: once with care for the capture, and freshly for each probe."""

from random import Random

from tests.synthetic.client import WHOLE_LIST, Client
from tests.synthetic.generator import launch

PROBE_STEPS = 40


def capture(seed):
    """List everything, try each parameter, make each write twice and read it back, then meet each kind of error."""
    instance = launch(seed)
    client = Client(instance.app, instance.style, instance.scenes, Random(f"{seed} capture"), careful=True)
    _survey(instance, client)
    for kind, times in [("read", 2), ("write", 2), ("error", 1), ("last write", 2)]:
        for scene in _scenes(instance, kind):
            client.play(scene, times)
    return client.steps


def probe(seed, name, *, twin=False):
    """A sequence of calls from the first data. Its twin makes the same calls at another time."""
    instance = launch(seed, run=1 + 2 * list(PROBES).index(name) + twin)
    client = Client(instance.app, instance.style, instance.scenes, Random(f"{seed} {name}"), careful=False)
    PROBES[name](instance, client)
    return client.steps


def visit(instance, rng, *kinds):
    """List everything that a running application holds, and then play each scene of some kinds."""
    client = Client(instance.app, instance.style, instance.scenes, rng, careful=False)
    _survey(instance, client)
    play(instance, client, *kinds)
    return client.steps


def play(instance, client, *kinds):
    for kind in kinds:
        for scene in _scenes(instance, kind):
            client.play(scene)


def _survey(instance, client):
    client.feature = "plain_reads"
    for resource in instance.app.resources:
        if "list" in resource.operations:
            for scope in resource.parent.target.rows if resource.nested else [None]:
                client.list(resource, scope, instance.app.paging.sized(WHOLE_LIST) | resource.everything)
    if instance.design.has("brief_lists"):
        for item in instance.design.items.rows:
            client.get(item)


def _scenes(instance, *kinds):
    return [scene for scene in instance.scenes if scene.kind in kinds]


def _shuffled(client, scenes, steps):
    """Play scenes in a random order, none twice before all have had a turn, until there are enough steps."""
    while True:
        for scene in client.rng.sample(scenes, len(scenes)):
            if len(client.steps) >= steps:
                return
            client.play(scene)


def _reads(instance, client):
    _shuffled(client, _scenes(instance, "read"), PROBE_STEPS)


def _writes(instance, client):
    _shuffled(client, _scenes(instance, "write", "last write"), PROBE_STEPS * 1.5)


def _errors(instance, client):
    _shuffled(client, _scenes(instance, "error"), PROBE_STEPS / 2)


def _tasks(instance, client):
    """Set up a group with some items, then keep working on those."""
    design, client.feature = instance.design, "create"
    group = client.create(design.groups)
    items = [client.create(design.items, {design.items.parent.name: group}, share=0.8) for _ in range(3)]
    client.favourites = [group, *items]
    _shuffled(client, _scenes(instance, "read", "write"), PROBE_STEPS)


PROBES = {"reads": _reads, "writes": _writes, "errors": _errors, "tasks": _tasks}
