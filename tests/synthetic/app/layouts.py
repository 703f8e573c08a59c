"""Where an answer puts a row's key."""

from tests.synthetic.app.conventions import Verbatim
from tests.synthetic.vocabulary import plural


class Inline:
    """Among the row's other members. Each method takes the key's name."""

    def __init__(self, rng):
        pass

    def row(self, key, view):
        return view

    def rows(self, key, views):
        """The rows, and any members that go beside them."""
        return [self.row(key, view) for view in views], {}


class Keyed(Inline):
    """A list is an object with a member for each row."""

    def __init__(self, rng):
        self.repeats_key = rng.random() < 0.5

    def rows(self, key, views):
        return Verbatim({str(view[key]): view if self.repeats_key else _without(key, view) for view in views}), {}


class Beside(Inline):
    """Next to one member that holds the rest of the row."""

    def __init__(self, rng):
        self.holder = rng.choice(["result", "fields", "document"])

    def row(self, key, view):
        return {key: view[key], self.holder: _without(key, view)}


class Parallel(Beside):
    """The keys of a list's rows are in a list of their own."""

    def rows(self, key, views):
        return [_without(key, view) for view in views], {plural(key): [view[key] for view in views]}


def _without(key, view):
    return {name: value for name, value in view.items() if name != key}


LAYOUTS = {"inline": Inline, "keyed": Keyed, "beside": Beside, "parallel": Parallel}
