"""Say a probe's request in the environment's own ids and clocks."""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.judge import rows, spelling
from reapipe.judge.background import said_in, tokens_in
from reapipe.judge.correspondence import Correspondence
from reapipe.model.exchange import Request
from reapipe.model.routing import Match, path_for
from reapipe.model.tools import Parameter


class Translation:
    """Rewrites values with what is paired so far, and keeps the ids that have no counterpart."""

    def __init__(self, pairs: Correspondence, clocks: Mapping[str, str] | None = None) -> None:
        self._pairs, self._clocks = pairs, clocks or {}
        self.unmapped: list[str] = []
        self._texts: dict[str, str] = {}

    @classmethod
    def of_request(cls, pairs: Correspondence, request: Request) -> "Translation":
        return cls(pairs, pairs.clocks.held(tokens_in(said_in(request))))

    def request(self, request: Request, match: Match) -> Request:
        collection, values = "", {}
        for part in match.tool.segments:
            if isinstance(part, Parameter):
                member = "id" if spelling.is_id_name(part.name) else ""
                values[part.name] = self.value(match.path[part.name], member, collection)
            else:
                collection = rows.noun(part) or collection
        collection = rows.collection_of(match.tool)
        body = request.body.value
        if match.tool.envelope:
            body = {
                k: v if k in ("id", *match.tool.envelope) else self.value(v, k, collection) for k, v in body.items()
            }
        elif request.body.kind != "binary":
            body = self.value(body, "", collection)
        return replace(
            request,
            path=request.path if values == match.path else path_for(match.tool, values),
            query=tuple((name, self.value(text, name, collection)) for name, text in request.query),
            headers=tuple((name, self._text(text)) for name, text in request.headers),
            body=replace(request.body, value=body),
        )

    def value(self, value: Json, member: str, collection: str) -> Json:
        if isinstance(value, list):
            return [self.value(item, member, collection) for item in value]
        if isinstance(value, dict):
            holder = self._collection(member, collection) or collection
            return {self._text(name): self.value(item, name, holder) for name, item in value.items()}
        if isinstance(value, str):
            return self._counted(self._text(value), member, collection)
        if spelling.is_number(value):
            text = self._counted(self._text(str(value)), member, collection)
            return value if text == str(value) else float(text) if "." in text else int(text)
        return value

    def _collection(self, member: str, around: str) -> str | None:
        """The collection whose ids a member holds: `label_ids` and `labels` name it, `id` and `parent_id` do not."""
        name = rows.noun(member)
        if name in self._pairs.serials:
            return name
        return around if spelling.is_id_name(member) and name in ("", "parent") else None

    def _counted(self, text: str, member: str, around: str) -> str:
        collection = self._collection(member, around)
        if collection is None or not re.fullmatch(r"(\w+\.\(?)?[0-9,]+\)?", text):
            return text
        self.unmapped += [number for number in re.findall("[0-9]+", text) if self._pairs.unpaired(collection, number)]
        serials: Mapping[str, str] = self._pairs.serials.get(collection, {})
        return re.sub("[0-9]+", lambda number: serials.get(number[0], number[0]), text)

    def _text(self, text: str) -> str:
        if text not in self._texts:
            self._texts[text] = self._known(text) or spelling.PIECE.sub(lambda at: self._known(at[0]) or at[0], text)
        return self._texts[text]

    def _known(self, text: str) -> str | None:
        if self._pairs.unpaired("", text):
            self.unmapped.append(text)
        return self._pairs.tokens.get(text) or self._pairs.opaque.get(text) or self._clocks.get(text)
