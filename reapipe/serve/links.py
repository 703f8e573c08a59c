"""`--rewrite-links`: the application's address in bodies becomes the copy's, and the other way in what is sent.

The state always holds the recorded address, so one state serves callers who reach it under different names.
"""

import re
from collections.abc import Mapping

from msgspec.structs import replace

from reapipe.capture.bodies import is_data_type
from reapipe.jsontext import Json
from reapipe.model import files
from reapipe.model.exchange import Body, Request, Response


class Moved:
    """Writes one address for another: `http://a.test/x` but not `http://a.test.example/x` or `http://a.test:81`."""

    def __init__(self, addresses: Mapping[str, str]) -> None:
        """`addresses` has the new one for each old one."""
        olds = "|".join(map(re.escape, sorted(addresses, key=len, reverse=True)))
        self._addresses, self._pattern = addresses, re.compile(rf"(?:{olds})(?![\w@-]|[.:]\w)")

    def request(self, request: Request) -> Request:
        query = tuple((name, self._value(value)) for name, value in request.query)
        return replace(request, query=query, body=self._body(request.body))

    def response(self, response: Response) -> Response:
        """A file that is handed out keeps its bytes."""
        if "content-disposition" in dict(response.headers):
            return response
        return replace(response, body=self._body(response.body))

    def _body(self, body: Body) -> Body:
        holds_rows = body.kind in ("json", "form", "multipart") or (
            body.kind == "text" and is_data_type(body.media_type)
        )
        return replace(body, value=self._value(body.value)) if holds_rows else body

    def _value(self, value: Json) -> Json:
        if isinstance(value, str):
            return self._pattern.sub(lambda old: self._addresses[old[0]], value) if "://" in value else value
        if isinstance(value, dict) and not (files.is_file(value) and "content" in value):
            return {self._value(name): self._value(member) for name, member in value.items()}
        return [self._value(item) for item in value] if isinstance(value, list) else value
