"""Before 3.11.5, and so on Debian 12, Python can match too much when a group is repeated possessively."""

import ast
import re

from tests.support.paths import ROOT

POSSESSIVE_GROUP = re.compile(r"(?<!\\)\)(?:[*+?]|\{[\d,]+\})\+")
CHARACTER_CLASS = re.compile(r"(?<!\\)\[(?:\\.|[^\]])+\]")


def test_no_pattern_repeats_a_group_possessively():
    """Write `(?>(?:x)+)`, which means the same."""
    found = [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path in ROOT.glob("reapipe/**/*.py")
        for node in ast.walk(ast.parse(path.read_bytes()))
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and "(" in node.value.replace("()", "")
        if POSSESSIVE_GROUP.search(CHARACTER_CLASS.sub("x", node.value))
    ]
    assert found == []
