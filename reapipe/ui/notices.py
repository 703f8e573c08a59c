"""What a build warns of in a web interface."""

from collections.abc import Iterator, Mapping, Sequence

from reapipe.capture.document import Notice
from reapipe.model.words import listed
from reapipe.ui.document import Asset
from reapipe.ui.fetched import Fetched

NOT_ANONYMISED = Notice("assets-not-anonymised", "Pages have stand-ins for people. Pictures and script files do not.")

_LISTED = 8


def rendered(assets: Sequence[Asset], origin: str) -> Iterator[Notice]:
    if assets:
        cause = f"The server put data into these pages: {_listed(assets, origin)}."
        yield Notice("rendered-pages", f"{cause} They are replayed as recorded, and will not follow the state.")


def lacking(fetched: Sequence[Fetched], kept: Sequence[Fetched], origin: str) -> Iterator[Notice]:
    held = {(asset.origin, asset.path) for asset, *_ in kept}
    if lost := [asset for asset, body, _ in fetched if body is None and (asset.origin, asset.path) not in held]:
        advice = "Tick Disable cache and export the HAR with its content, or use `reapipe record --ui`."
        yield Notice("assets-without-body", f"The HAR lacks the bodies of {_listed(lost, origin)}. {advice}")


def doubtful(tokens: Mapping[str, str]) -> Iterator[Notice]:
    if tokens:
        places = listed(
            [f"{token[:4]}* ({len(token)} characters) in {path}" for token, path in tokens.items()], _LISTED
        )
        advice = "Give an opening with its * to --secret to replace it, or to --not-secret to accept it."
        yield Notice("possible-secrets", f"Values in pages that may be secrets were KEPT: {places}. {advice}")


def _listed(assets: Sequence[Asset], origin: str) -> str:
    return listed(list(dict.fromkeys((a.origin != origin) * a.origin + a.path for a in assets)), _LISTED)
