"""From a seed to a running application with its first data."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
from random import Random

from tests.synthetic.app.application import Application
from tests.synthetic.app.conventions import Instant
from tests.synthetic.app.graphql import GraphQL
from tests.synthetic.app.styles import Form, JsonRpc, Rest, Rpc, Style
from tests.synthetic.behaviours import BEHAVIOURS
from tests.synthetic.client import Client
from tests.synthetic.design import Design

STYLES = {"rest": Rest, "form": Form, "rpc": Rpc, "graphql": GraphQL, "jsonrpc": JsonRpc}
SEEDED_AT = datetime(2025, 6, 2, 8, tzinfo=UTC).timestamp()
RECORDED_AT = datetime(2025, 6, 16, 9, tzinfo=UTC).timestamp()


@dataclass(frozen=True)
class Instance:
    design: Design
    app: Application
    style: Style
    scenes: list
    features: list


def launch(seed, run=0, *, seeding=0, data="data"):
    """Start a seed's application. Every run has the same data, but an hour of its own, and mints other random ids.

    Another `seeding` fills it a day later and under other random ids, and other `data` with other values.
    """
    design = Design(Random(f"{seed} design"))
    app, scenes = design.app, []
    for behaviour in BEHAVIOURS:
        rng = Random(f"{seed} {behaviour.name}")  # Its own, so that a new behaviour leaves the others as they were.
        if rng.random() < behaviour.share and behaviour.fits(design):
            design.features.append(behaviour.name)
            scenes += [replace(scene, feature=behaviour.name) for scene in behaviour.install(design, rng)]
    app.now = Instant(SEEDED_AT + 86_400 * seeding)
    if seeding:
        app.entropy = Random(f"{seed} seeding {seeding}")
    _fill(design, scenes, Random(f"{seed} {data}"))
    style = STYLES[design.conventions.style](app, Random(f"{seed} style"))
    app.now, app.entropy = Instant(RECORDED_AT + 3600 * run), Random(f"{seed} run {run}")
    return Instance(design, app, style, scenes, design.conventions.features + design.features)


def _fill(design, scenes, rng):
    app = design.app
    client = Client(app, None, [], rng, careful=False)
    for resource in app.resources:
        for _ in range(resource.seeded):
            app.wait(rng.uniform(60, 7200))
            scope, body = client.draft(resource, share=0.75)
            app.create(resource, body, scope)
    for row in rng.sample(design.groups.rows, 2) + rng.sample(design.items.rows, 5):
        app.wait(rng.uniform(60, 7200))
        app.change(row, {})
    for scene in scenes:
        if scene.kind == "seed":
            app.wait(rng.uniform(60, 7200))
            client.play(scene)
