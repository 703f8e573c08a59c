"""From the front ends of some recordings to a `Ui` and its files."""

import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from urllib.parse import urlencode, urlsplit

from msgspec.structs import replace

from reapipe.capture import loose
from reapipe.capture.anonymising import Anonymiser
from reapipe.capture.bodies import content_of
from reapipe.capture.document import Capture, Notice
from reapipe.capture.storage import Storage
from reapipe.manifest.document import Manifest
from reapipe.model.exchange import Record
from reapipe.model.program import Model
from reapipe.model.words import listed
from reapipe.refusal import Refusal
from reapipe.ui.anonymising import anonymised_page, anonymised_texts
from reapipe.ui.document import Asset, Ui, file_of, name_of
from reapipe.ui.fetched import Fetched, as_bytes, as_text
from reapipe.ui.pages import is_sign_in, is_sign_out, verdicts
from reapipe.ui.reading import Frontend
from reapipe.ui.sign_in import told_at_sign_in

_LISTED = 8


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
    cited = {int(ordinal) for tool in manifest.tools for ordinal in tool.records}
    api_origins = {record.origin for record in capture.records if record.ordinal in cited}
    # What no tool cites is replayed: a read, such as a translation's, and whatever was sent to another party.
    others = [
        r
        for r in capture.records
        if r.ordinal not in cited and (r.request.method == "GET" or r.origin not in api_origins)
    ]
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
            *_rendered([each.asset for each, verdict in judged if verdict.holds_data], origin),
            *_lacking(fetched, kept, origin),
            *_doubtful({token: path for frontend in frontends for token, path in frontend.doubtful.items()}),
            *_not_anonymised(anonymiser),
        ),
    )
    return ui, {file_of(name_of(body)): body for _, body, _ in kept if body}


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


def _rendered(assets: Sequence[Asset], origin: str) -> Iterator[Notice]:
    if assets:
        cause = f"The server put data into these pages: {_listed(assets, origin)}."
        yield Notice("rendered-pages", f"{cause} They are replayed as recorded, and will not follow the state.")


def _lacking(fetched: Sequence[Fetched], kept: Sequence[Fetched], origin: str) -> Iterator[Notice]:
    held = {(asset.origin, asset.path) for asset, *_ in kept}
    if lost := [asset for asset, body, _ in fetched if body is None and (asset.origin, asset.path) not in held]:
        advice = "Tick Disable cache and export the HAR with its content, or use `reapipe record --ui`."
        yield Notice("assets-without-body", f"The HAR lacks the bodies of {_listed(lost, origin)}. {advice}")


def _doubtful(tokens: Mapping[str, str]) -> Iterator[Notice]:
    if tokens:
        places = listed(
            [f"{token[:4]}* ({len(token)} characters) in {path}" for token, path in tokens.items()], _LISTED
        )
        advice = "Give an opening with its * to --secret to replace it, or to --not-secret to accept it."
        yield Notice("possible-secrets", f"Values in pages that may be secrets were KEPT: {places}. {advice}")


def _not_anonymised(anonymiser: Anonymiser | None) -> Iterator[Notice]:
    if anonymiser:
        yield Notice("assets-not-anonymised", "Pages have stand-ins for people. Pictures and script files do not.")


def _listed(assets: Sequence[Asset], origin: str) -> str:
    return listed(list(dict.fromkeys((a.origin != origin) * a.origin + a.path for a in assets)), _LISTED)


def _url(asset: Asset) -> str:
    return asset.origin + asset.path + (f"?{urlencode(asset.query)}" if asset.query else "")
