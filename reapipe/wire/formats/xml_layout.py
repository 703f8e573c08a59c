"""Learn what JSON cannot say of an application's XML: lists, attributes, prefixes and empty elements."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from graphlib import CycleError, TopologicalSorter

from msgspec import Struct

from reapipe.model.values import Row
from reapipe.model.words import normal
from reapipe.wire.formats.xml_tree import Node, descendants

_ITEMS = ("member", "item", "entry", "li", "element")
_TYPES = ("array", "integer", "float", "decimal", "boolean", "date", "datetime", "dateTime")
_SCHEMA_ATTRIBUTE = re.compile(r"xmlns(:.*)?|.*:((noNamespaceS|s)chemaLocation|encodingStyle)")


class Layout(Struct, frozen=True, omit_defaults=True):
    """The elements at one path, such as `books/book/tags`."""

    tag: str = ""
    """Its name with a prefix, if it has one."""
    fixed: dict[str, str] = {}
    """The attributes that say nothing of the data: namespaces and types."""
    attributes: dict[str, str] = {}
    """The members that are attributes, each with its name as one."""
    item: str = ""
    """If it only wraps a list, the name of the items."""
    lists: tuple[str, ...] = ()
    """The children that may repeat."""
    order: tuple[str, ...] = ()
    """That of the children, if all the elements agree on one."""
    is_object: bool = False
    closed: bool = False
    """Whether it is written as `<a/>` when it is empty."""
    nil: str = ""
    """The attribute that marks it as null."""

    def ordered(self, members: Row) -> Row:
        """In the order that a schema may insist on. Attributes and new members come last."""
        return {name: members[name] for name in self.order if name in members} | members


class Survey:
    """All the recorded documents. An element that is a list in any of them is one in all."""

    def __init__(self, roots: Sequence[Node]) -> None:
        nodes = [node for root in roots for node in descendants(root)]
        siblings = [{child.tag for child in node.children} for node in nodes]
        self.prefixed = sorted(
            {tag for tags in siblings for tag in tags if ":" in tag and Counter(map(local, tags))[local(tag)] > 1}
        )
        """The tags that only their prefix tells from a sibling."""
        self._children: dict[str, set[str]] = defaultdict(set)
        self._repeated: set[tuple[str, str]] = set()
        for node in nodes:
            name, counts = self.name(node), Counter(map(self.name, node.children))
            self._children[name] |= counts.keys()
            self._repeated |= {(name, child) for child, count in counts.items() if count > 1 or is_array(node)}
        for name, children in self._children.items():
            self._repeated |= {(name, child) for child in children if len(children) == 1 and _lists(name, child)}

    def name(self, node: Node) -> str:
        return node.tag if node.tag in self.prefixed else local(node.tag)

    def has_children(self, node: Node) -> bool:
        return bool(self._children[self.name(node)])

    def layouts(self, roots: Sequence[Node]) -> dict[str, Layout]:
        by_path: dict[str, list[Node]] = defaultdict(list)
        for path, node in self._paths(roots):
            by_path[path].append(node)
        return {path: self._layout(nodes, is_root="/" not in path) for path, nodes in by_path.items()}

    def cells(self, roots: Sequence[Node]) -> Iterator[tuple[str, str]]:
        """Each text and attribute, with its path."""
        for path, node in self._paths(roots):
            yield from ((f"{path}/{local(key)}", value) for key, value in data_attributes(node).items())
            if not node.children:
                yield path, node.text

    def _paths(self, roots: Sequence[Node]) -> list[tuple[str, Node]]:
        found = [(self.name(root), root) for root in roots]
        for path, node in found:
            found += [(f"{path}/{self.name(child)}", child) for child in node.children]
        return found

    def _layout(self, nodes: Sequence[Node], *, is_root: bool) -> Layout:
        name, tag = self.name(nodes[0]), nodes[0].tag
        sequences = dict.fromkeys(tuple(dict.fromkeys(map(self.name, node.children))) for node in nodes)
        children = dict.fromkeys(child for sequence in sequences for child in sequence)
        spelt = {attribute: value for node in nodes for attribute, value in node.attributes.items()}
        data = dict.fromkeys(attribute for node in nodes for attribute in data_attributes(node))
        known = list(children if any(map(is_array, nodes)) and children else self._children[name])
        wraps = len(known) == 1 and (name, known[0]) in self._repeated and (is_root or not data)
        return Layout(
            tag=tag if tag != name else "",
            fixed={key: value for key, value in spelt.items() if key not in data and local(key) != "nil"},
            attributes={("@" if local(key) in children else "") + local(key): key for key in data},
            item=known[0] if wraps else "",
            lists=() if wraps else tuple(child for child in children if (name, child) in self._repeated),
            order=_order(sequences) if len(children) > 1 else (),
            is_object=bool(children or data) and not wraps,
            closed=any(node.closed for node in nodes),
            nil=next((key for key in spelt if local(key) == "nil"), ""),
        )


def data_attributes(node: Node) -> dict[str, str]:
    return {
        key: value
        for key, value in node.attributes.items()
        if not (_SCHEMA_ATTRIBUTE.fullmatch(key) or local(key) == "nil" or _is_type(key, value))
    }


def is_array(node: Node) -> bool:
    return node.attributes.get("type") == "array"


def local(tag: str) -> str:
    return tag.rpartition(":")[2]


def _order(sequences: Iterable[Sequence[str]]) -> tuple[str, ...]:
    sorter = TopologicalSorter[str]()
    for sequence in sequences:
        for place, name in enumerate(sequence):
            sorter.add(name, *sequence[max(place - 1, 0) : place])
    try:
        return tuple(sorter.static_order())
    except CycleError:
        return ()


def _is_type(key: str, value: str) -> bool:
    return (key == "type" and value in _TYPES) or (key.endswith(":type") and value.startswith(("xs:", "xsd:")))


def _lists(parent: str, child: str) -> bool:
    """Whether the names alone show a list: `tags` of `tag`, `TagSet` of `Tag`, anything of `member`."""
    stem = re.sub(r"^ArrayOf|_?([Ll]ist|[Ss]et|[Cc]ollection)$", "", parent)
    return child in _ITEMS or (parent != child and normal(stem) == normal(child))
