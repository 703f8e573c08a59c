"""Expressions that make a value up where the application works one out."""

from collections.abc import Container
from typing import TypeVar

from reapipe.model.expressions import Apply, Caveat, Doubted, Expr, Mint, Rows, apply, rewrite

_T = TypeVar("_T")
_DIGEST_LENGTHS = (32, 40, 64)
_HEX = frozenset("0123456789abcdef")
_DIGEST = Caveat("unexplained", "a new token has the form of a digest, which only the application can work out")
_PARENT = Caveat("assumed", "the capture never shows which parent some of these rows have")
_MISS = Caveat("unexplained", "it is looked up among recorded values, and this one was never recorded")


def with_doubted_digests(part: _T) -> _T:
    """One recording cannot tell a random token from a hash."""

    def doubted(node: Expr) -> Expr:
        is_digest = isinstance(node, Mint) and node.length in _DIGEST_LENGTHS and _HEX.issuperset(node.alphabet.lower())
        return Doubted(node, _DIGEST) if is_digest else node

    return rewrite(part, doubted)


def with_doubted_children(part: _T, guessed: Container[tuple[str, str]]) -> _T:
    """A parent's rows are not known where the reference that leads to it is `guessed` for some row."""

    def doubted(node: Expr) -> Expr:
        is_guessed = isinstance(node, Rows) and any((node.table, column) in guessed for column, _ in node.where)
        return Doubted(node, _PARENT) if is_guessed else node

    return rewrite(part, doubted)


def with_doubted_misses(part: _T) -> _T:
    """A table of recorded values says nothing of any other."""

    def doubted(node: Expr) -> Expr:
        match node:
            case Apply("lookup", (value, table, fallback)):
                return apply("lookup", value, table, Doubted(fallback, _MISS))
        return node

    return rewrite(part, doubted)
