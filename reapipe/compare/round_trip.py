"""Check a copy's dialects, which the judge cannot: it sees only what they decoded."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from reapipe.catalog import Catalog
from reapipe.model.exchange import Record, Response


def misspelt(catalog: Catalog, records: Sequence[Record]) -> Iterator[int]:
    """The reads before the first write whose plain calls the engine gets right, and whose response is still wrong."""
    environment, wire = catalog.environment, catalog.api.wire
    calls = defaultdict(list)
    for call in environment.records if wire.dialects else ():
        calls[int(call.ordinal)].append(call)
    for record in (record for record in records if record.ordinal + 1 <= environment.first_write):
        episode, own = environment.start(), calls[int(record.ordinal)]
        if own and all(_is_same(episode.call(call.request).response, call.response) for call in own):
            host = ("x-forwarded-host", record.origin.partition("://")[2])
            request = wire.heard(replace(record.request, headers=(*record.request.headers, host)))
            if not _is_same(wire.whole.answer(request, episode.call, episode).response, record.response):
                yield int(record.ordinal)


def _is_same(ours: Response, theirs: Response) -> bool:
    return ours.status == 304 or (ours.status, ours.body.value) == (theirs.status, theirs.body.value)
