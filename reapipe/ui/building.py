"""From the front ends of some recordings to a `Ui` and its files."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from urllib.parse import urlencode, urlsplit

from msgspec.structs import replace

from reapipe.capture import loose
from reapipe.capture.anonymising import Anonymiser
from reapipe.capture.bodies import content_of
from reapipe.capture.document import Capture
from reapipe.capture.storage import Storage
from reapipe.manifest.document import Manifest
from reapipe.model.exchange import Record
from reapipe.model.program import Model
from reapipe.refusal import Refusal
from reapipe.ui import notices
from reapipe.ui.anonymising import anonymised_page, anonymised_texts
from reapipe.ui.document import Asset, Ui, file_of, name_of
from reapipe.ui.fetched import Fetched, as_bytes, as_text
from reapipe.ui.pages import is_sign_in, is_sign_out, verdicts
from reapipe.ui.reading import Frontend
from reapipe.ui.sign_in import told_at_sign_in


def build_ui(
    frontends: Sequence[Frontend],
    capture: Capture,
    manifest: Manifest,
    model: Model | None,
    aliases: Mapping[str, str],
    anonymiser: Anonymiser | None,
) -> tuple[Ui, dict[str, bytes]]:
    """`capture` is what inspection made of the same recordings, and `anonymiser` has given its people stand-ins."""
    frontends = sorted(frontends, key=lambda each: min((fetched.started for fetched in each.fetched), default=math.inf))
    api_origins, others = _split(capture, manifest)
    fetched = [*(each for frontend in frontends for each in _ranked(frontend)), *map(_as_fetched, others)]
    fetched = [each._replace(asset=_at_its_origin(each.asset, aliases)) for each in fetched]
    kept = _first_at_each_address(
        [each for each in fetched if each.body is not None and not _is_for_a_guest(each.asset)]
    )
    if anonymiser:
        kept = [_anonymised(each, anonymiser) for each in kept]
    origin, judged = _origin_of_pages(kept, manifest.origin), list(zip(kept, verdicts(kept, model), strict=True))
    stored = (each for frontend in frontends for each in frontend.storage)
    storage = next((each for each in stored if aliases.get(each.origin, each.origin) == origin), Storage(origin))
    if anonymiser:
        storage = storage.changed(lambda text: anonymised_texts([text], anonymiser)[0])
    origins = {origin, *(each.asset.origin for each in fetched), *(record.origin for record in capture.records)}
    token = next((frontend.token for frontend in frontends if frontend.token), "")
    unanswered = {name for frontend in frontends for name in frontend.unanswered}
    ui = Ui(
        origin=origin,
        assets=tuple(
            replace(asset, sha256=name_of(body or b""), kind="shell" if verdict.is_shell else asset.kind)
            for (asset, body, _), verdict in judged
        ),
        storage=storage,
        token=token,
        told=told_at_sign_in(capture.records) if token else {},
        origins={each: each for each in sorted(origins)} | dict(aliases),
        api_origins=tuple(sorted(api_origins)),
        streams=tuple(sorted({path for frontend in frontends for path in frontend.streams})),
        long_polls=tuple(sorted({poll for frontend in frontends for poll in frontend.long_polls})),
        waiting=tuple(sorted(unanswered - {name for record in capture.records for name, _ in record.request.query})),
        warnings=(
            *notices.rendered([each.asset for each, verdict in judged if verdict.holds_data], origin),
            *notices.lacking(fetched, kept, origin),
            *notices.doubtful({token: path for frontend in frontends for token, path in frontend.doubtful.items()}),
            *[notices.NOT_ANONYMISED] * bool(anonymiser),
        ),
    )
    return ui, {file_of(name_of(body)): body for _, body, _ in kept if body}


def _split(capture: Capture, manifest: Manifest) -> tuple[set[str], list[Record]]:
    """The API's origins, and the calls that no tool cites and that are replayed: reads, and other parties'."""
    cited = {int(ordinal) for tool in manifest.tools for ordinal in tool.records}
    own = {record.origin for record in capture.records if record.ordinal in cited}
    others = (record for record in capture.records if record.ordinal not in cited)
    return own, [record for record in others if record.request.method == "GET" or record.origin not in own]


def _ranked(frontend: Frontend) -> list[Fetched]:
    """The first answer that the user got while signed in is the nearest to the start state."""
    return sorted(frontend.fetched, key=lambda each: (each.started < frontend.signed_in_at, each.started))


def _as_fetched(record: Record) -> Fetched:
    request, response = record.request, record.response
    location = dict(response.headers).get("location", "")
    location = location and loose.url(record.origin + request.path, location)
    media_type = response.body.media_type
    asset = Asset(record.origin, request.path, request.query, request.method, response.status, media_type, location)
    return Fetched(asset, None if response.body.kind == "unknown" else content_of(response.body), math.inf)


def _at_its_origin(asset: Asset, aliases: Mapping[str, str]) -> Asset:
    return replace(asset, origin=aliases.get(asset.origin, asset.origin))


def _is_for_a_guest(asset: Asset) -> bool:
    """Whether it was the answer to somebody who was not signed in, or was one of the hops that sign a user in."""
    asks_to_sign_in = is_sign_in(urlsplit(asset.location).path) and not is_sign_out(asset.path)
    return asset.status in (401, 403) or asks_to_sign_in or asset.location == _url(asset)


def _first_at_each_address(fetched: Sequence[Fetched]) -> list[Fetched]:
    """A success counts before a redirect or an error."""
    first: dict[object, Fetched] = {}
    for each in sorted(fetched, key=lambda each: each.asset.status >= 300):
        first.setdefault((each.asset.method, _url(each.asset)), each)
    return list(first.values())


def _anonymised(fetched: Fetched, anonymiser: Anonymiser) -> Fetched:
    asset, body, started = fetched
    if body and "html" in asset.media_type:
        body = as_bytes(anonymised_page(as_text(body), anonymiser))
    if "html" in asset.media_type or asset.media_type.startswith("image/"):
        path, *values = anonymised_texts([asset.path, *(value for _, value in asset.query)], anonymiser)
        asset = replace(asset, path=path, query=tuple(zip((name for name, _ in asset.query), values, strict=True)))
    return Fetched(asset, body, started)


def _origin_of_pages(kept: Sequence[Fetched], api: str) -> str:
    """Another's pages are most often those of a sign-in, so the API's own origin wins if it has any."""
    pages = [asset for asset, *_ in kept if asset.kind == "page"]
    counts = Counter(asset.origin for asset in pages if not is_sign_in(asset.path)) or Counter(a.origin for a in pages)
    if not counts:
        advice = (
            "Record with `reapipe record --ui`. Or, in a browser's Network panel, choose All, tick Disable cache, "
            "reload the page, and export the HAR with its content."
        )
        raise Refusal("ui", "unsupported_target", "The capture holds no page of a web interface.", advice)
    return api if api in counts else counts.most_common(1)[0][0]


def _url(asset: Asset) -> str:
    return asset.origin + asset.path + (f"?{urlencode(asset.query)}" if asset.query else "")
