"""Learn what JSON cannot say of an application's XML: lists, attributes, prefixes and empty elements."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence

from msgspec import Struct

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
    lists: dict[str, str] = {}
    """The children that may repeat, each with the child that it follows."""
    is_object: bool = False
    closed: bool = False
    """Whether it is written as `<a/>` when it is empty."""
    nil: str = ""
    """The attribute that marks it as null."""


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
        pending = [(self.name(root), root) for root in roots]
        for path, node in pending:
            by_path[path].append(node)
            pending += [(f"{path}/{self.name(child)}", child) for child in node.children]
        return {path: self._layout(nodes, is_root="/" not in path) for path, nodes in by_path.items()}

    def _layout(self, nodes: Sequence[Node], *, is_root: bool) -> Layout:
        name, tag = self.name(nodes[0]), nodes[0].tag
        after: dict[str, str] = {}
        for node in nodes:
            names = list(dict.fromkeys(map(self.name, node.children)))
            after = dict(zip(names, ["", *names], strict=False)) | after
        spelt = {attribute: value for node in nodes for attribute, value in node.attributes.items()}
        data = dict.fromkeys(attribute for node in nodes for attribute in data_attributes(node))
        known = list(after if any(map(is_array, nodes)) and after else self._children[name])
        wraps = len(known) == 1 and (name, known[0]) in self._repeated and (is_root or not data)
        return Layout(
            tag=tag if tag != name else "",
            fixed={key: value for key, value in spelt.items() if key not in data and local(key) != "nil"},
            attributes={("@" if local(key) in after else "") + local(key): key for key in data},
            item=known[0] if wraps else "",
            lists={} if wraps else {child: last for child, last in after.items() if (name, child) in self._repeated},
            is_object=bool(after or data) and not wraps,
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


def _is_type(key: str, value: str) -> bool:
    return (key == "type" and value in _TYPES) or (key.endswith(":type") and value.startswith(("xs:", "xsd:")))


def _lists(parent: str, child: str) -> bool:
    """Whether the names alone show a list: `tags` of `tag`, `TagSet` of `Tag`, anything of `member`."""
    stem = re.sub(r"^ArrayOf|_?([Ll]ist|[Ss]et|[Cc]ollection)$", "", parent)
    return child in _ITEMS or (parent != child and normal(stem) == normal(child))
