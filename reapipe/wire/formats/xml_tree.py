"""XML as a tree, read and written.

A document type is refused. With none, there are no entities to expand and nothing to fetch.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Self
from xml.parsers import expat

from msgspec import Struct

from reapipe.wire.dialect import Untranslatable

_DEEPEST = 64
_PROLOG = re.compile(r"(<\?xml[^>]*\?>\s*)?")
_INDENT = re.compile(r"<[^?!][^>]*>(\r?\n)([ \t]*)<")
_NAME = re.compile(r"([^\W\d][\w.-]*:)?[^\W\d][\w.-]*")
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")
_IN_TEXT = str.maketrans({"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"})
_IN_ATTRIBUTE = _IN_TEXT | str.maketrans({'"': "&quot;", "\n": "&#10;", "\t": "&#9;"})


@dataclass(slots=True)
class Node:
    tag: str
    """With its prefix."""
    attributes: dict[str, str]
    children: list["Node"] = field(default_factory=list)
    text: str = ""
    closed: bool = False
    """Whether it is written as `<a/>`."""


def tree_of(text: str) -> Node:
    """The root element. Raises Untranslatable."""
    data, parser = text.lstrip().encode(errors="replace"), expat.ParserCreate("utf-8")
    open_nodes, texts = [Node("", {})], [list[str]()]

    def start(tag: str, attributes: dict[str, str]) -> None:
        if len(open_nodes) > _DEEPEST:
            raise Untranslatable(f"XML may nest {_DEEPEST} deep.")
        open_nodes[-1].children.append(node := Node(tag, attributes))
        open_nodes.append(node)
        texts.append([])

    def end(_: str) -> None:
        node, at = open_nodes.pop(), parser.CurrentByteIndex
        node.text = "".join(texts.pop())
        node.closed = not (node.children or node.text) and data[at - 2 : at] == b"/>"
        if node.children and node.text.strip():
            raise Untranslatable(f"<{node.tag[:100]}> mixes text with elements, which JSON cannot hold.")

    def refuse(*_: object) -> None:
        raise Untranslatable("XML with a document type is not read.")

    parser.StartElementHandler, parser.EndElementHandler, parser.StartDoctypeDeclHandler = start, end, refuse
    parser.CharacterDataHandler = lambda part: texts[-1].append(part)
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise Untranslatable(f"The body is not XML: {error}.") from error
    return open_nodes[0].children[0]


def descendants(node: Node) -> Iterator[Node]:
    yield node
    for child in node.children:
        yield from descendants(child)


class Style(Struct, frozen=True, omit_defaults=True):
    prolog: str = ""
    newline: str = ""
    indent: str = ""
    ending: str = ""
    closing: str = "/>"
    closes: bool = False
    """Whether an empty element is usually written as `<a/>`."""
    namespaces: dict[str, str] = {}

    @classmethod
    def of(cls, texts: Sequence[str], roots: Sequence[Node]) -> Self:
        example, nodes = max(texts, key=len), [node for root in roots for node in descendants(root)]
        prolog, indented = _PROLOG.match(example), _INDENT.search(example[:1000])
        declared = {key: value for node in nodes for key, value in node.attributes.items() if key.startswith("xmlns:")}
        return cls(
            prolog=re.sub(r"(?i)(?<=encoding=.)(?!utf-8)[\w-]+", "UTF-8", prolog[0]) if prolog else "",
            newline=indented[1] if indented else "",
            indent=indented[2] if indented else "",
            ending=example[len(example.rstrip()) :],
            closing=" />" if any(" />" in text for text in texts) else "/>",
            closes=any(node.closed for node in nodes),
            namespaces={key.removeprefix("xmlns:"): value for key, value in declared.items()},
        )

    def text_of(self, root: Node) -> str:
        """Raises Untranslatable."""
        text = self.newline.join(self._lines(root, "", frozenset()))
        if _FORBIDDEN.search(text):
            raise Untranslatable("XML cannot hold a control character.")
        return self.prolog + text + self.ending

    def _lines(self, node: Node, margin: str, declared: frozenset[str]) -> Iterator[str]:
        names = (node.tag, *node.attributes)
        if wrong := [name for name in names if not _NAME.fullmatch(name)]:
            raise Untranslatable(f"{wrong[0][:100]!r} cannot be a name in XML.")
        used = {name.partition(":")[0] for name in names if ":" in name} & self.namespaces.keys()
        attributes = {f"xmlns:{prefix}": self.namespaces[prefix] for prefix in sorted(used)}
        attributes = {k: v for k, v in attributes.items() if k not in declared and k not in names} | node.attributes
        opening = "".join(f' {key}="{value.translate(_IN_ATTRIBUTE)}"' for key, value in attributes.items())
        if node.children:
            yield f"{margin}<{node.tag}{opening}>"
            for child in node.children:
                yield from self._lines(child, margin + self.indent, declared.union(attributes))
            yield f"{margin}</{node.tag}>"
        elif node.closed and not node.text:
            yield f"{margin}<{node.tag}{opening}{self.closing}"
        else:
            yield f"{margin}<{node.tag}{opening}>{node.text.translate(_IN_TEXT)}</{node.tag}>"
