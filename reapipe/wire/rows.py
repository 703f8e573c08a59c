"""What the conventions that spell rows share: the reads that an answer implies, and the links that repeat a query."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from urllib.parse import quote, unquote_plus

from reapipe.jsontext import Json
from reapipe.model.answer import Answer, Doubt
from reapipe.model.exchange import Pairs, Record, Request, Response
from reapipe.model.values import text
from reapipe.wire.dialect import Untranslatable

_SAFE_IN_SEGMENT = "!$&'()*+,;=:@"


class Halt(Exception):
    """Ends the work on a request with an answer that one of its calls got."""

    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def succeeded(response: Response) -> bool:
    return 200 <= response.status < 300


def row_path(collection: str, *key: Json) -> str:
    """`/books` and `a b` give `/books/a%20b`."""
    return "/".join([collection, *(quote(text(part), _SAFE_IN_SEGMENT, errors="replace") for part in key)])


def assumed(note: str) -> Doubt:
    return Doubt("assumed", note, ("",))


def answered(work: Callable[[], Answer]) -> Answer:
    """The outcome of some work. What it cannot translate is refused, and never sent on as it came."""
    try:
        return work()
    except Halt as halt:
        return halt.answer
    except Untranslatable as error:
        return error.refusal()


def unrepeated(exchanges: Iterable[Sequence[Record]]) -> Iterator[Record]:
    """Each exchange's calls, less the further reads that repeat one made since the last write."""
    shown: dict[str, Response] = {}
    for calls in exchanges:
        for place, call in enumerate(calls):
            if call.request.method not in ("GET", "HEAD"):
                shown.clear()
            elif place and shown.get(call.request.path) == call.response:
                continue
            elif not call.request.query:
                shown[call.request.path] = call.response
            yield call


def split_outside(source: str, separator: str, quotes: str) -> list[str]:
    """`a,b(c,d),"e,f"` has three parts."""
    parts, depth, start = [], 0, 0
    quoted = r'"(?:[^"\\]|\\.)*"' if quotes == '"' else "'[^']*'"
    for token in re.finditer(rf"{quoted}|[(){{}}{separator}]", source):
        depth += (token[0] in "({") - (token[0] in ")}")
        if token[0] == separator and not depth:
            parts.append(source[start : token.start()])
            start = token.end()
    if depth:
        raise Untranslatable(f"The brackets do not match in {source[:100]}.")
    return [*parts, source[start:]] if source else []


def without_parameters(url: str, is_own: Callable[[str], bool]) -> str:
    """A link without the parameters that a dialect keeps from the model."""
    address, _, query = url.partition("?")
    kept = [pair for pair in query.split("&") if pair and not is_own(_name(pair))]
    return address + "?" * bool(kept) + "&".join(kept)


def with_parameters(url: str, own: Pairs, request: Request, *, sort: bool, safe: str) -> str:
    """A link with those parameters again: all in the request's order, or sorted. `safe` is what stays unescaped."""
    if not own:
        return url
    address, _, query = url.partition("?")
    pairs = [*filter(None, query.split("&")), *(f"{quote(name, safe)}={quote(value, safe)}" for name, value in own)]
    places = {name: place for place, (name, _) in enumerate(request.query)}
    pairs.sort(key=_name if sort else lambda pair: places.get(_name(pair), len(places)))
    return f"{address}?{'&'.join(pairs)}"


def parameter_names(url: str) -> list[str]:
    return [_name(pair) for pair in url.partition("?")[2].split("&") if pair]


def _name(pair: str) -> str:
    return unquote_plus(pair.partition("=")[0])
