"""A user of the API who knows its data, as the author of a recording script does."""

from contextlib import suppress
from dataclasses import dataclass
from random import Random

from tests.synthetic.app.calls import Call, Request, Response
from tests.synthetic.app.conventions import IDS
from tests.synthetic.app.errors import ApiError

WHOLE_LIST = 100


class NothingFits(Exception):
    """The data holds no row that a scene could use."""


@dataclass(frozen=True)
class Step:
    feature: str
    operation: str
    parameters: frozenset
    error: str | None
    started: float
    request: Request
    response: Response


class Client:
    def __init__(self, app, style, scenes, rng, *, careful):
        self.app, self.style, self.scenes, self.rng, self.careful = app, style, scenes, rng, careful
        self.steps = []
        self.feature = ""
        self.turn = self.turns = 0
        self.favourites = []
        """Rows that scenes use when they can, so that one builds on another."""

    def play(self, scene, times=1):
        """Play a scene. A careful client repeats it until it has taken each of its options."""
        self.feature, self.turn, self.turns = scene.feature, 0, times
        while self.turn < self.turns:
            with suppress(NothingFits):
                scene.play(self)
            self.turn += 1

    def option(self, options):
        """One of several cases, all of which the capture shows."""
        options = list(options)
        if not self.careful:
            return self.rng.choice(options)
        self.turns = max(self.turns, len(options))
        return options[self.turn % len(options)]

    def row(self, resource, where=lambda row: True):
        rows = [row for row in resource.live if where(row)]
        if not rows:
            raise NothingFits(f"{self.feature} finds no {resource.singular}")
        return self.rng.choice([row for row in rows if row in self.favourites] or rows)

    def absent_key(self, resource, name=None, scope=None):
        """A key of the right form that no row has, in this scope if keys are scoped."""
        field = resource.fields[name or resource.key]
        if field.sample:
            taken = [row[field.name] for row in resource.rivals(field.name, scope)]
            return field.send(self._first(lambda: field.sample(self.rng), lambda value: value not in taken))
        if field.name == resource.id:
            mint = IDS[self.app.conventions.ids]
            return mint(resource.singular, self.rng.randint(9000, 9999), Random(self.rng.random()))
        return self.rng.randint(500, 999)

    def call(self, resource, verb, row=None, params=None, body=None, *, path=None):
        call = Call(resource.operations[verb], path or (row.path if row else ()), params or {}, body)
        self.app.wait(self.rng.uniform(0.05, 0.2) + 1.1 * (call.operation.method != "GET"))
        outcome = self.app.handle(call)
        if self.style:
            request, response = self.style.request(call), self.style.response(call, outcome)
            error = outcome.kind if isinstance(outcome, ApiError) else None
            name = f"{verb} {resource.singular}"
            self.steps.append(Step(self.feature, name, frozenset(call.params), error, self.app.now, request, response))
        return outcome

    def get(self, row, params=None):
        return self.call(row.resource, "get", row, params)

    def list(self, resource, scope=None, params=None):
        return self.call(resource, "list", scope, params)

    def list_beside(self, row, params=None):
        """Read the whole of the list in which a row belongs."""
        return self.list(row.resource, row.scope, self.app.paging.sized(WHOLE_LIST) | (params or {}))

    def values(self, resource, share=0.5):
        """Values for a new row: all that are required, and a share of the others."""
        fields = resource.sendable(creating=True)
        return {field.name: field.sample(self.rng) for field in fields if field.required or self.rng.random() < share}

    def scope(self, resource):
        return resource.parent.sample(self.rng) if resource.nested else None

    def other_value(self, row, field):
        return self._first(lambda: field.sample(self.rng), lambda value: value != row[field.name])

    def draft(self, resource, values=None, *, share=0.5):
        """The scope and the body for a new row, with a key that is free there. `values` may name its parent."""

        def attempt():
            chosen = self.values(resource, share) | (values or {})
            return (chosen.pop(resource.parent.name, None) or self.scope(resource)) if resource.nested else None, chosen

        def is_free(attempt):
            scope, chosen = attempt
            rivals = resource.rivals(resource.key, scope) if resource.scoped else ()
            return all(row[resource.key] != chosen.get(resource.key) for row in rivals)

        scope, chosen = self._first(attempt, is_free)
        return scope, resource.body(chosen)

    def submit(self, resource, scope, body):
        """Ask for a new row. Where a PUT makes it, its key moves from the body to the path."""
        path, body = scope.path if scope else (), dict(body)
        if resource.operations["create"].on == "row":
            path += ((resource, body.pop(resource.key_name)),)
        outcome = self.call(resource, "create", body=body, path=path)
        if isinstance(outcome, ApiError):
            return None
        if self.app.conventions.write_answer == "nothing":  # Only the list can tell the new row's key.
            self.list_beside(resource.rows[-1], resource.everything)
        return resource.rows[-1]

    def create(self, resource, values=None, *, share=0.5):
        """Create a row, and return it unless that was refused."""
        return self.submit(resource, *self.draft(resource, values, share=share))

    def update_body(self, row, values):
        resource = row.resource
        kept = resource.sendable(creating=False) if resource.replaces else []
        body = resource.body({field.name: row[field.name] for field in kept if row[field.name] is not None} | values)
        return body | ({resource.guard: row[resource.guard]} if resource.guard else {})

    def update(self, row, values):
        return self.call(row.resource, "update", row, body=self.update_body(row, values))

    def delete(self, row):
        return self.call(row.resource, "delete", row)

    def read_back(self, row):
        """Look at what a write did: at the row, at its list, and wherever else it shows."""
        feature, resource = self.feature, row.resource
        self.get(row)
        if self.careful or self.rng.random() < 0.5:
            self.list_beside(row)
        for scene in self.scenes:
            if scene.kind == "after" and scene.resource is resource and (self.careful or self.rng.random() < 0.3):
                self.feature = scene.feature
                scene.play(self, row)
        self.feature = feature

    def _first(self, make, fits):
        for _ in range(50):
            if fits(value := make()):
                return value
        raise NothingFits(f"{self.feature} finds no value that fits")
