"""Make templates of a capture's calls."""

import math
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from reapipe.explore.calls import Template
from reapipe.explore.mirror import Mirror
from reapipe.explore.safety.watching import Watch
from reapipe.explore.templates.examples import Example
from reapipe.explore.templates.kinds import kind_of
from reapipe.explore.templates.roles import slot_for
from reapipe.judge.differences import is_refusal
from reapipe.model.exchange import Record
from reapipe.model.routing import Router
from reapipe.model.values import Pointer, text

_MOST_TRIED = 12
"""Of the calls of one tool that send the same parts."""


class _Form(NamedTuple):
    places: tuple[str, frozenset[Pointer]]
    words: frozenset[str]
    """Reads differ by these too, since `sort=name` is not `sort=price`."""


def templates_of(mirror: Mirror, watch: Watch, records: float = math.inf) -> list[Template]:
    """Follow so many records of the capture in a new mirror, and take a template of each call with a form of its own.

    A call whose row cannot be traced serves only if its tool has no better.
    """
    traced: dict[_Form, Template] = {}
    tried: dict[object, list[Template]] = defaultdict(list)
    for example in _examples(mirror, watch, records):
        if (form := _form(example)) not in traced and len(tried[form.places]) < _MOST_TRIED:
            tried[form.places].append(template := _template(example))
            if template.anchor or template.kind == "create" or not (template.writes or template.tool.parameters):
                traced[form] = template
    tools = {template.tool.name for template in traced.values()}
    return [*traced.values(), *(first for first, *_ in tried.values() if first.tool.name not in tools)]


def _examples(mirror: Mirror, watch: Watch, records: float) -> Iterator[Example]:
    """Each successful call, while the mirror is as it found it. Those of an earlier exploration are only followed."""
    api = mirror.served.catalog.api
    router = Router(tool for tool in api.tools if not tool.is_replaced)
    starts = {own[0].ordinal: start.initial for start, own in mirror.environment.captures() if own}
    for call, plain in _with_plain_calls(mirror):
        if call.ordinal >= records:
            break
        if call.ordinal in starts:
            watch.begin_again()
        mirror.state = starts.get(call.ordinal, mirror.state)
        if (match := router.match(call.request)) is None:
            continue
        example = Example(mirror, match.tool, call.request, plain)
        is_sound = call.request.body.kind != "unknown" and not any(is_refusal(one.response) for one in plain)
        if is_sound and not call.invented:
            yield example
        lists = all(entry.kind == "list" for entry in example.entries)
        watch.note(match.tool.name, mirror.note(plain), writes=example.writes, lists=lists)
    watch.begin_again()


def _with_plain_calls(mirror: Mirror) -> list[tuple[Record, list[Record]]]:
    api = mirror.served.catalog.api
    ordinals, pairs = [call.ordinal for call in api.calls], [(call, list[Record]()) for call in api.calls]
    for record in api.plain:
        pairs[bisect_right(ordinals, record.ordinal) - 1][1].append(record)
    return [(call, plain) for call, plain in pairs if plain]


def _form(example: Example) -> _Form:
    sent = {at: text(value) for at, value in example.sent.items() if at[0] in ("query", "body")}
    words = (value for value in sent.values() if not (example.writes or re.search(r"\d", value)))
    return _Form((example.tool.name, frozenset(sent)), frozenset(words))


def _template(example: Example) -> Template:
    kind, anchor = kind_of(example), example.anchor.table.name if example.anchor else None
    return Template(
        tool=example.tool,
        recorded=example.request,
        kind=kind,
        table=anchor if anchor and kind in ("update", "delete") else example.table,
        anchor=anchor,
        slots=tuple(slot_for(example, pointer) for pointer in example.sent),
        lists=example.entry.kind == "list",
        writes=example.writes,
    )
