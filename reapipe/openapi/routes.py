"""Find the operation of a document that a recorded path calls, and take its template."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import combinations
from urllib.parse import unquote

from reapipe.manifest import conventions
from reapipe.manifest.calls import Call
from reapipe.manifest.templates import Template
from reapipe.model.exchange import Record
from reapipe.model.tools import Parameter
from reapipe.model.values import number
from reapipe.openapi.operations import VARIABLE, Operation

RULE = "openapi"
"""The rule of a parameter that only the document shows to be one."""

_LONGEST_BASE = 4
_MOST_COMPARED = 30
_PLAIN_PARAMETER = re.compile(r"\{([^{}]+)\}([^{}]*)")


class Route:
    """An operation at the path where it is served."""

    def __init__(self, operation: Operation, base: str) -> None:
        self.operation, self.path = operation, base + operation.path
        self.segments = segments_of(self.path)
        self._pieces = [[unquote(piece) for piece in VARIABLE.split(segment)[::2]] for segment in self.segments]
        self.vagueness = [(len(pieces) > 1, -len("".join(pieces))) for pieces in self._pieces]
        """A word comes before a parameter with a suffix, and that before one without."""

    def fits(self, segments: Sequence[str]) -> bool:
        return all(
            given == pieces[0] if len(pieces) == 1 else re.fullmatch(".+".join(map(re.escape, pieces)), given, re.S)
            for pieces, given in zip(self._pieces, segments, strict=True)
        )


class Routes:
    def __init__(self, routes: Iterable[Route]) -> None:
        self.all = list(routes)
        self._by_length: dict[int, list[Route]] = defaultdict(list)
        for route in sorted(self.all, key=lambda route: route.vagueness):
            self._by_length[len(route.segments)].append(route)

    @classmethod
    def placed(cls, operations: Sequence[Operation], paths: Collection[str]) -> "Routes":
        """Put each operation on that of its servers which most of the recorded paths fit.

        If none fits, as behind a proxy, the base is whichever beginning of those paths makes most of them fit.
        """
        groups: dict[tuple[str, ...], list[Operation]] = defaultdict(list)
        for operation in operations:
            groups[operation.bases].append(operation)
        chosen = {bases: _best_base(group, bases, paths) for bases, group in groups.items()}
        declared = cls(Route(operation, chosen[operation.bases]) for operation in operations)
        if any(map(declared.at, paths)):
            return declared
        beginnings = {"/".join(path.split("/")[: n + 1]) for path in paths for n in range(_LONGEST_BASE + 1)}
        base = _best_base(operations, sorted(beginnings), paths)
        return cls(Route(operation, base) for operation in operations)

    def at(self, path: str) -> list[Route]:
        """Those that a path fits, the most particular first. A trailing slash only breaks a tie."""
        segments = [unquote(segment) for segment in segments_of(path)]
        fitting = [route for route in self._by_length[len(segments)] if route.fits(segments)]
        return sorted(fitting, key=lambda route: (route.vagueness, route.path.endswith("/") != path.endswith("/")))

    def find(self, method: str, path: str) -> Route | None:
        return next((route for route in self.at(path) if route.operation.method == method), None)

    def templates(self, records: Sequence[Record], inferred: Sequence[Template]) -> list[Template]:
        """The document's template for each record, unless the recording shows that the inferred one is better.

        It is where a parameter spans segments, which OpenAPI cannot say, and where one route serves unlike tables.
        """
        templates = list(inferred)
        groups: dict[Template, list[int]] = defaultdict(list)
        for index, (record, template) in enumerate(zip(records, inferred, strict=True)):
            request = record.request
            route = self.find(request.method, request.path) or next(iter(self.at(request.path)), None)
            if route and not has_span(template) and not (record.response.status < 400 and hides_word(route, template)):
                groups[_template(route, request.path, template)].append(index)
        apart = {word for indexes in groups.values() for word in _unlike([(records[i], inferred[i]) for i in indexes])}
        for template, indexes in groups.items():
            for index in indexes:
                if not any(inferred[index][: len(word)] == word for word in apart):
                    templates[index] = template
        return templates


def segments_of(path: str) -> list[str]:
    return path.removesuffix("/").split("/")[1:]


def has_span(template: Template) -> bool:
    return any(isinstance(part, Parameter) and part.spans for part in template)


def hides_word(route: Route, template: Template) -> bool:
    """Whether a parameter would take a word of a route that the document lacks, as `{id}` would `search`."""
    return any(
        conventions.is_reserved(ours) or (route.operation.takes_number(found[1]) and number(ours) is None)
        for theirs, ours in aligned(route, template)
        if isinstance(ours, str) and (found := VARIABLE.fullmatch(theirs))
    )


def aligned(route: Route, template: Template) -> Iterator[tuple[str, str | Parameter]]:
    """Their segments in pairs, from the end, since a dialect may have taken a prefix away or put one on."""
    return zip(reversed(route.segments), reversed([part for part in template if part]), strict=False)


def _best_base(operations: Sequence[Operation], bases: Sequence[str], paths: Collection[str]) -> str:
    bare = Routes(Route(operation, "") for operation in operations)

    def words_fitted(base: str) -> int:
        rests = (path.removeprefix(base) for path in paths if path.startswith(base + "/"))
        return sum(not is_vague for rest in rests for route in bare.at(rest)[:1] for is_vague, _ in route.vagueness)

    return max(bases, key=words_fitted) if len(bases) > 1 else bases[0]


def _template(route: Route, path: str, inferred: Template) -> Template:
    """A segment such as `v{major}.{minor}`, which no template can spell, stays as it was inferred."""
    parts: list[str | Parameter] = list(path.split("/")[1:])
    for index, segment in enumerate(route.segments):
        ours = inferred[index]
        if found := _PLAIN_PARAMETER.fullmatch(segment):
            name = re.sub(r"\W+", "_", found[1], flags=re.ASCII).strip("_")[:48] or "id"
            suffix = found[2] or (ours.suffix if isinstance(ours, Parameter) else "")
            parts[index] = Parameter(name, RULE, suffix=suffix)
        elif VARIABLE.search(segment):
            parts[index] = ours
    return _distinctly_named(parts)


def _distinctly_named(parts: Sequence[str | Parameter]) -> Template:
    names = [part.name if isinstance(part, Parameter) else None for part in parts]
    return tuple(
        Parameter(f"{part.name}_{index}", part.rule, suffix=part.suffix)
        if isinstance(part, Parameter) and part.name in names[:index]
        else part
        for index, part in enumerate(parts)
    )


def _unlike(calls: Sequence[tuple[Record, Template]]) -> Iterable[Template]:
    """Among the calls of one route, the inferred paths up to each word behind which the answers are of another kind."""
    shown = {(template, call.method): call for record, template in calls if (call := Call(record)).members}
    for ((one, method), first), ((other, same), second) in combinations(list(shown.items())[:_MOST_COMPARED], 2):
        if method == same and not first.resembles(second):
            end = next(index for index, pair in enumerate(zip(one, other, strict=True)) if pair[0] != pair[1]) + 1
            yield from (template[:end] for template in (one, other) if isinstance(template[end - 1], str))
