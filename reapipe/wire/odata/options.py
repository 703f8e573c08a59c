"""Read `$select` and `$expand`, in version 4's nested form and in version 2's paths."""

from dataclasses import dataclass, field

from reapipe.model.exchange import Pairs
from reapipe.wire.dialect import Untranslatable
from reapipe.wire.rows import split_outside


@dataclass
class Shown:
    """`$select=title&$expand=author($select=name)` shows the title, and the author with a `Shown` of its own."""

    selected: list[str] = field(default_factory=list)
    """With none, or with `*`, every property is."""
    expanded: dict[str, "Shown"] = field(default_factory=dict)

    @property
    def is_whole(self) -> bool:
        return not self.selected or "*" in self.selected

    def listed(self) -> str:
        """As the context URL lists it: `title,author(name)`."""
        return ",".join([*self.selected, *(f"{name}({inner.listed()})" for name, inner in self.expanded.items())])


def shown_by(options: Pairs) -> Shown:
    shown = Shown()
    _read(options, shown)
    return shown


def _read(options: Pairs, shown: Shown) -> None:
    for item in _items(options, "$expand"):
        path, _, inner = item.removesuffix(")").partition("(")
        if "$" in path or "*" in path:
            raise Untranslatable(f"The copy expands navigation properties by name, and cannot expand {path[:100]}.")
        level = shown
        for name in path.split("/"):
            level = level.expanded.setdefault(name, Shown())
        nested = tuple(
            (name.strip(), value) for name, _, value in (o.partition("=") for o in split_outside(inner, ";", "'"))
        )
        if others := [name for name, _ in nested if name not in ("$select", "$expand")]:
            raise Untranslatable(f"Within $expand, the copy reads $select and $expand, but not {others[0][:100]}.")
        _read(nested, level)
    for item in _items(options, "$select"):
        level, (name, *rest) = shown, item.split("/")
        while rest and name in level.expanded:
            level.selected.append(name)
            level, (name, *rest) = level.expanded[name], rest
        if rest or "(" in name:
            raise Untranslatable(f"The copy selects whole properties, and cannot select {item[:100]}.")
        level.selected.append(name)


def _items(options: Pairs, option: str) -> list[str]:
    return [item.strip() for name, value in options if name == option for item in split_outside(value, ",", "'")]
