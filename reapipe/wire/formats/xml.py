"""XML: `<books total="1"><book id="7"><tags/></book></books>` is `{"books": [{"id": 7, "tags": []}], "total": 1}`."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import groupby
from typing import ClassVar, Self

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.model.exchange import Body, Record
from reapipe.model.values import Row
from reapipe.model.words import singular
from reapipe.wire.dialect import Untranslatable, without
from reapipe.wire.formats.cells import Kind, kinds_of, spelt, typed
from reapipe.wire.formats.format import Format
from reapipe.wire.formats.uses import Route
from reapipe.wire.formats.xml_layout import Layout, Survey, data_attributes, is_array, local
from reapipe.wire.formats.xml_tree import Node, Style, descendants, tree_of

TEXT = "#text"

_NOT_DATA = re.compile(
    r"\s*(?>(?:<[?!][^>]*>\s*)*)<(\w+:)?"
    r"(html|svg|rss|feed|RDF|urlset|sitemapindex|OpenSearchDescription|browserconfig|Edmx|definitions|schema)[\s>]"
)


class Xml(Format, frozen=True, dict=True):
    NAME: ClassVar[str] = "xml"
    MEDIA_TYPE: ClassVar[str] = "application/xml"

    answers: dict[str, Layout] = {}
    requests: dict[str, Layout] = {}
    prefixed: tuple[str, ...] = ()
    kinds: dict[str, Kind] = {}
    style: Style = Style()
    closed_is_null: bool = False
    """Whether the application writes null as `<a/>`, and an empty text as `<a></a>`."""

    @classmethod
    def is_named(cls, media_type: str) -> bool:
        return media_type.endswith(("/xml", "+xml")) and "html" not in media_type

    @classmethod
    def holds(cls, body: Body) -> bool:
        """Pages, pictures, feeds and schemas are documents, and stay as they are."""
        is_xml = body.kind == "text" and (cls.is_named(body.media_type) or body.value.startswith("<?xml "))
        return is_xml and not _NOT_DATA.match(body.value)

    @classmethod
    def learned(cls, sent: Sequence[str], answered: Sequence[str], records: Sequence[Record]) -> Self:
        requests, answers = list(_trees(sent)), list(_trees(answered))
        survey = Survey(requests + answers)
        layouts = survey.layouts(answers)
        nodes = [node for root in answers or requests for node in descendants(root)]
        kinds = kinds_of(survey.cells(answers), records)
        shown = {path.rpartition("/")[2] for path, _ in survey.cells(answers)}
        kinds |= kinds_of((cell for cell in survey.cells(requests) if cell[0].rpartition("/")[2] not in shown), records)
        empty = [node for node in nodes if not (node.children or node.text or node.attributes)]
        return cls(
            answers=layouts,
            requests=survey.layouts(requests),
            prefixed=tuple(survey.prefixed),
            kinds=kinds,
            style=Style.of(answered or sent, requests + answers),
            closed_is_null=len({node.closed for node in empty if not survey.has_children(node)}) == 2,
        )

    def parse(self, text: str, *, sent: bool) -> Json:
        root = tree_of(text)
        name = self._name(root)
        value = self._read(root, name, sent)
        if isinstance(value, list):
            return {name: value} | self._attributes(root, name, self._layout(name, sent))
        return {name: value}

    def write(self, value: Json, route: Route, *, sent: bool) -> str:
        members = value if isinstance(value, dict) else {}
        roots = [name for name, part in members.items() if len(members) == 1 or isinstance(part, list)]
        if len(roots) != 1:
            raise Untranslatable("XML needs an object with one member, which is the root.")
        root, layout = self._node(roots[0], members[roots[0]], sent), self._layout(roots[0], sent)
        beside = {
            name: spelt(f"{roots[0]}/{name}", part, self.kinds) for name, part in without(members, *roots).items()
        }
        root.attributes = {layout.attributes.get(name, name): text for name, text in beside.items()} | root.attributes
        return self.style.text_of(root)

    def _read(self, node: Node, path: str, sent: bool) -> Json:
        layout = self._layout(path, sent)
        if any(local(key) == "nil" and value in ("true", "1") for key, value in node.attributes.items()):
            return None
        members, is_blank = self._attributes(node, path, layout), not (node.children or node.text.strip())
        names = set(map(self._name, node.children))
        is_list = (layout.item and names <= {layout.item}) or (is_array(node) and len(names) < 2)
        if is_list and (node.children or is_blank) and not (members and "/" in path):
            return [self._read(child, f"{path}/{self._name(child)}", sent) for child in node.children]
        if node.children or (is_blank and (members or layout.is_object)):
            members |= self._children(node, path, layout, sent)
            return members if members or "/" not in path else None
        value = None if node.closed and self.closed_is_null else typed(path, node.text, self.kinds)
        return members | {TEXT: value} if members or (layout.attributes and not sent) else value

    def _attributes(self, node: Node, path: str, layout: Layout) -> Row:
        names = {key: name for name, key in layout.attributes.items()}
        found = data_attributes(node).items()
        return {names.get(key, local(key)): typed(f"{path}/{local(key)}", text, self.kinds) for key, text in found}

    def _children(self, node: Node, path: str, layout: Layout, sent: bool) -> Row:
        """An answer that has none of a list's items has an empty list, and a request has no such member."""
        members: Row = {}
        for name, group in groupby(node.children, self._name):
            if name in members:
                raise Untranslatable(f"<{name[:100]}> alternates with other elements, and JSON would lose their order.")
            values = [self._read(child, f"{path}/{name}", sent) for child in group]
            members[name] = values if values[1:] or name in layout.lists else values[0]
        absent: Row = {name: [] for name in layout.lists if name not in members and not sent and path in self.answers}
        return layout.ordered(members | absent) if absent else members

    def _node(self, path: str, value: Json, sent: bool) -> Node:
        layout, name = self._layout(path, sent), path.rpartition("/")[2]
        node = Node(layout.tag or name, dict(layout.fixed), closed=layout.closed or self.style.closes)
        if is_array(node) and not isinstance(value, list | dict):
            del node.attributes["type"]
        if isinstance(value, list):
            node.children = [self._node(f"{path}/{layout.item or singular(name)}", item, sent) for item in value]
        elif isinstance(value, dict):
            self._fill(node, path, value, sent)
        elif value is None and layout.nil:
            node.attributes[layout.nil] = "true"
        else:
            node.text = spelt(path, value, self.kinds)
        if self.closed_is_null and (value is None or value == ""):
            node.closed = value is None
        elif self.closed_is_null and isinstance(value, list):
            node.closed = layout.closed
        return node

    def _fill(self, node: Node, path: str, members: Row, sent: bool) -> None:
        layout = self._layout(path, sent)
        for name, value in layout.ordered(members).items():
            if "/" in name:
                raise Untranslatable(f"{name[:100]!r} cannot be the name of an XML element.")
            if name == TEXT:
                node.text = spelt(path, value, self.kinds)
            elif name in layout.attributes and not isinstance(value, list | dict):
                text = spelt(f"{path}/{name.removeprefix('@')}", value, self.kinds)
                node.attributes |= {} if value is None else {layout.attributes[name]: text}
            elif isinstance(value, list) and (name in layout.lists or not self._wraps(f"{path}/{name}", sent)):
                node.children += [self._node(f"{path}/{name}", item, sent) for item in value]
            else:
                node.children.append(self._node(f"{path}/{name}", value, sent))

    def _wraps(self, path: str, sent: bool) -> bool:
        layout = self._layout(path, sent)
        return bool(layout.item) or layout.fixed.get("type") == "array"

    def _layout(self, path: str, sent: bool) -> Layout:
        """For a path that was never recorded, that of one which ends as it does."""
        if layout := (self.requests if sent else self.answers).get(path):
            return layout
        return next(filter(None, map(self._by_ending.get, _endings(path))), Layout())

    @cached_property
    def _by_ending(self) -> dict[str, Layout]:
        """Without the namespaces that each declared, which belong to its own place."""
        return {
            ending: replace(layout, fixed={key: value for key, value in layout.fixed.items() if key == "type"})
            for path, layout in (*self.requests.items(), *self.answers.items())
            for ending in _endings(path)
        }

    def _name(self, node: Node) -> str:
        return node.tag if node.tag in self.prefixed else local(node.tag)


def _trees(texts: Sequence[str]) -> Iterator[Node]:
    for text in texts:
        with suppress(Untranslatable):
            yield tree_of(text)


def _endings(path: str) -> list[str]:
    return ["/".join(path.split("/")[-size:]) for size in (2, 1)]
