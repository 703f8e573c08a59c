"""Give the secrets of a front end their stand-ins: in its texts, its addresses and its storage."""

from collections.abc import Iterable, Sequence
from functools import cache
from urllib.parse import urlencode

from msgspec.structs import replace

from reapipe.capture.code_secrets import Language, language_of, outside_code, secrets_in
from reapipe.capture.leftovers import unexplained
from reapipe.capture.markup import Markup
from reapipe.capture.occurrences import Occurrence
from reapipe.capture.scrubbing import Scrubber
from reapipe.capture.storage import Storage
from reapipe.capture.storage_secrets import secrets_stored, with_claims
from reapipe.ui.document import Asset
from reapipe.ui.fetched import Fetched, as_bytes, as_text


class Concealer:
    """Goes on from a scrubber that has scrubbed the recording's calls."""

    def __init__(self, scrubber: Scrubber, *, keep_secrets: bool, keep_claims: bool) -> None:
        self._scrubber, self._keep_secrets, self._keep_claims = scrubber, keep_secrets, keep_claims
        self._named: dict[bytes, list[Occurrence]] = {}
        self._body = cache(self._concealed_body)

    def survey(self, fetched: Sequence[Fetched], storage: Iterable[Storage], token: str) -> None:
        """Find the secrets that only the front end shows. One that a single file gives away is replaced in all."""
        suspects, secrets = self._scrubber.suspects, [token] * bool(token)
        chunks = " ".join({asset.path for asset, *_ in fetched if asset.path.endswith((".js", ".mjs", ".css"))})
        for asset, body, _ in fetched:
            if body and body not in self._named:
                found = secrets_in(as_text(body), language_of(asset.media_type), suspects)
                self._named[body] = [each for each in found if each.value not in chunks]  # as a chunk's hash is
                secrets += (each.value for each in self._named[body])
        addresses = " ".join({f"?{urlencode(asset.query)} {asset.location}": None for asset, *_ in fetched})
        secrets += (found.value for found in secrets_in(addresses, "page", suspects))
        for name, value in (pair for each in storage for pair in each.values()):
            secrets += sorted(secrets_stored(name, value, suspects, self._scrubber.is_id))
        self._scrubber.add(secrets)

    def asset(self, fetched: Fetched) -> Fetched:
        asset, body, started = fetched
        return Fetched(self._address(asset), body and self._body(body, language_of(asset.media_type)), started)

    def stored(self, value: str) -> str:
        return with_claims(value, self.text, self._scrubber.is_id) if self._keep_claims else self.text(value)

    def text(self, text: str, language: Language | None = None, named: Iterable[Occurrence] = ()) -> str:
        if self._keep_secrets:
            return text
        return self._scrubber.replaced(text, [*named, *outside_code(text, language, self._scrubber.find(text))])

    def doubtful(self, fetched: Sequence[Fetched]) -> dict[str, str]:
        """The random tokens that the pages' own scripts still hold, and that neither an id nor an address explains."""
        paths, doubtful = " ".join({each.asset.path for each in fetched}), dict[str, str]()
        pages = {body: asset.path for asset, body, _ in reversed(fetched) if body and asset.kind == "page"}
        for body, path in pages.items():
            tokens = unexplained(Markup(as_text(body)).code, self._scrubber.suspects)
            doubtful |= {token: path for token in tokens if token not in paths and not self._scrubber.is_id(token)}
        return doubtful

    def _address(self, asset: Asset) -> Asset:
        query = tuple((name, self.text(value)) for name, value in asset.query)
        return replace(asset, path=self.text(asset.path), query=query, location=self.text(asset.location))

    def _concealed_body(self, body: bytes, language: Language | None) -> bytes:
        return as_bytes(self.text(as_text(body), language, self._named[body]))
