"""The plain application that a seed starts from, and what a behaviour is."""

from collections.abc import Callable
from dataclasses import dataclass

from tests.synthetic import vocabulary
from tests.synthetic.app.application import Application
from tests.synthetic.app.conventions import ID_NAMES, Conventions
from tests.synthetic.app.schema import Field, Reference, Resource


@dataclass(frozen=True)
class Scene:
    """Something that a user of the API does."""

    kind: str
    """A `read`, a `write`, an `error`, or a `last write`, which destroys so much that the capture ends with it.

    A `seed` is played unrecorded on the first data. An `after` reads where else a write to `resource` shows.
    """
    play: Callable
    resource: Resource | None = None
    feature: str = ""


@dataclass(frozen=True)
class Behaviour:
    name: str
    share: float
    """The chance that an application has it, among those that it fits."""
    fits: Callable
    install: Callable
    """Adds it to a design, and yields the scenes that exercise it."""


class Behaviours(list):
    """A module's behaviours in the order of their definition, which is the order in which they are installed."""

    def add(self, share, when=lambda design: True):
        def register(install):
            self.append(Behaviour(install.__name__, share, when, install))
            return install

        return register


def unused(resource, name, make):
    """A sampler that never repeats a value which a row holds."""

    def sample(rng):
        taken = {vocabulary.slug(str(row[name])) for row in resource.rows}
        while vocabulary.slug(value := make(rng)) in taken:
            pass
        return value

    return sample


class Design:
    """People, groups and the items in them, under names from some line of business. Behaviours add the rest."""

    def __init__(self, rng):
        self.conventions = Conventions.draw(rng)
        self.app = Application(self.conventions, rng)
        self.features = []
        self.stamps = None
        self.tags = self.notes = self.owner = self.links = None
        group, item, self.tag_noun, self.note_noun, person = rng.choice(vocabulary.DOMAINS)
        self.people = self._people(person, rng)
        self.groups = self.resource(group, rng.choice(["name", "name", "title"]), seeded=rng.randint(6, 8))
        self.items = self.resource(item, rng.choice(vocabulary.TITLES), seeded=rng.randint(16, 22))
        self.adopt(self.items, self.groups, nested=rng.random() < 0.4)
        self.items.parent.sample = lambda rng: rng.choice(self.groups.rows[1:5])

        self.text = self.items.add(Field(rng.choice(vocabulary.TEXTS), vocabulary.sentence, rng.choice(["", None])))
        self.state = self.items.add(choice(*rng.choice(vocabulary.STATES)))
        self.amount = self.items.add(Field(rng.choice(vocabulary.AMOUNTS), lambda r: r.randint(2, 90), 0, numeric=True))
        self.flag = self.items.add(Field(rng.choice(vocabulary.FLAGS), lambda r: r.random() < 0.6, False))
        self.day = self.items.add(Field(rng.choice(vocabulary.DAYS), vocabulary.day, pattern=r"\d{4}-\d\d-\d\d"))
        self.groups.add(Field(rng.choice(vocabulary.TEXTS), vocabulary.sentence, self.text.default))
        self.kind = self.groups.add(choice(*rng.choice(vocabulary.CHOICES)))

    def has(self, *features):
        return any(feature in self.features for feature in features)

    def speaks(self, *styles):
        return self.conventions.style in styles

    @property
    def writable(self):
        return [resource for resource in self.app.resources if resource.writable]

    def resource(self, noun, title, *, seeded, make=vocabulary.title, **options):
        id_name = ID_NAMES[self.conventions.id_name](noun)
        resource = Resource(noun, vocabulary.plural(noun), title, seeded, id=id_name, key=id_name, **options)
        resource.add(Field(id_name, default=lambda row: self.app.mint(resource)))
        resource.add(Field(title, unused(resource, title, make), required=True))
        return self.app.mount(resource)

    def adopt(self, child, parent, *, nested):
        reference = Reference(parent.singular, target=parent, required=True, fixed=True, on_delete="cascade")
        child.parent, child.nested = child.add(reference), nested

    def _people(self, noun, rng):
        login = rng.choice(["login", "username", "handle"])
        names = {name.split()[0].lower(): name for name in vocabulary.PEOPLE}
        people = self.resource(noun, login, seeded=4, make=lambda rng: rng.choice(list(names)), writable=False)
        people.add(Field("full_name", default=lambda row: names[row.title]))
        people.add(Field("email", default=lambda row: f"{row.title}@app.example"))
        return people


def choice(name, values):
    return Field(name, lambda rng: rng.choice(values), values[0], choices=values)
