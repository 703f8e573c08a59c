"""The two forms of a batch's body: multipart, whose parts are HTTP messages, and JSON."""

import re
from collections.abc import Sequence
from itertools import groupby
from typing import NamedTuple

from reapipe import jsontext
from reapipe.capture import Limits, bodies
from reapipe.jsontext import Json
from reapipe.model.exchange import Body, Pairs, Response
from reapipe.model.statuses import PHRASES
from reapipe.model.values import text
from reapipe.wire.dialect import Untranslatable, json_body

_BOUNDARY = "reapipe-batch"
_DELIMITER = re.compile(r"^--\S.*?(?=\s*$)", re.M)


class Message(NamedTuple):
    line: str
    """Its first line, as HTTP has it."""
    headers: Pairs
    body: Body
    id: str | None


class Part(NamedTuple):
    messages: list[Message]
    change_set: str | None = None
    """The name of the change set that they make, if they do."""


def parts_of(body: Body) -> list[Part]:
    is_json = isinstance(body.value, dict)
    parts = _listed(body.value.get("requests") or body.value.get("responses")) if is_json else _split(body.value)
    if not parts:
        raise Untranslatable("A batch must hold a call, and end as it should.")
    return parts


def as_multipart(answered: Sequence[tuple[Part, Sequence[Response]]]) -> Body:
    """A change set that failed has the one answer that says so."""
    written = []
    for place, (part, given) in enumerate(answered):
        spelt = [_spelt(response, asked.id) for asked, response in zip(part.messages, given, strict=False)]
        if part.change_set and given[0].status < 400:
            boundary = f"reapipe-changes-{place}"
            spelt = [f"Content-Type: multipart/mixed; boundary={boundary}\r\n\r\n{_joined(spelt, boundary)}"]
        written += spelt
    return Body("text", _joined(written, _BOUNDARY), f"multipart/mixed; boundary={_BOUNDARY}")


def as_json(answered: Sequence[tuple[Part, Sequence[Response]]]) -> Body:
    items: list[Json] = []
    for part, given in answered:
        for asked, response in zip(part.messages, given, strict=False):
            body = response.body
            headers = dict(response.headers) | ({"content-type": body.media_type} if body.media_type else {})
            item = {"id": asked.id or f"r{len(items) + 1}", "status": response.status, "headers": headers}
            item |= {"atomicityGroup": part.change_set} if part.change_set else {}
            items.append(item | ({} if body.value is None else {"body": body.value}))
    return json_body({"responses": items})


def _listed(items: Json) -> list[Part]:
    if not isinstance(items, list) or not all(isinstance(item, dict) for item in items):
        raise Untranslatable('A batch in JSON is {"requests": [{"id": …, "method": …, "url": …}]}.')
    parts = []
    for name, group in groupby(items, lambda item: text(item.get("atomicityGroup") or "")):
        messages = [_item(item) for item in group]
        parts += [Part(messages, name)] if name else [Part([message]) for message in messages]
    return parts


def _item(item: dict[str, Json]) -> Message:
    if item.get("dependsOn") or "if" in item:
        raise Untranslatable("The copy cannot make one call of a batch depend on another.")
    given = item["headers"] if isinstance(item.get("headers"), dict) else {}
    headers, value = tuple((name.lower(), text(value)) for name, value in given.items()), item.get("body")
    line = f"HTTP/1.1 {item['status']}" if "status" in item else f"{text(item.get('method')).upper()} {item.get('url')}"
    body = Body() if value is None else _decoded(value, headers) if isinstance(value, str) else json_body(value)
    return Message(line, headers, body, text(item.get("id")) or None)


def _split(source: Json, *, is_outer: bool = True) -> list[Part]:
    """The boundary is read from the body, since a capture keeps a media type without its parameters."""
    if not (isinstance(source, str) and (delimiter := _DELIMITER.search(source))):
        raise Untranslatable("A batch must be multipart or JSON.")
    parts = []
    for chunk in re.split(rf"(?m)^{re.escape(delimiter[0])}(?:--)?[ \t]*\r?$", source)[1:-1]:
        headers, content = _headed(chunk.lstrip("\r\n"))
        if not (is_outer and dict(headers).get("content-type", "").startswith("multipart/")):
            parts.append(Part([_message(content, dict(headers).get("content-id"))]))
        elif inner := _split(content, is_outer=False):
            parts.append(Part([part.messages[0] for part in inner], content.split()[0].removeprefix("--")))
    return parts


def _headed(source: str) -> tuple[Pairs, str]:
    head, *rest = re.split(r"(?:^|\n)\r?\n", source, maxsplit=1)
    fields = (line.partition(":") for line in head.splitlines())
    return tuple((name.strip().lower(), value.strip()) for name, _, value in fields), "".join(rest)


def _message(source: str, content_id: str | None) -> Message:
    line, _, rest = source.lstrip("\r\n").partition("\n")
    headers, content = _headed(rest)
    return Message(line.strip(), headers, _decoded(content, headers), content_id or dict(headers).get("content-id"))


def _decoded(content: str, headers: Pairs) -> Body:
    media_type = dict(headers).get("content-type", "").partition(";")[0].strip().lower()
    return bodies.decode(content.strip().encode(errors="replace"), media_type, Limits())


def _spelt(response: Response, content_id: str | None) -> str:
    body, lines = response.body, ["Content-Type: application/http", "Content-Transfer-Encoding: binary"]
    lines += [f"Content-ID: {content_id}"] if content_id else []
    lines += ["", f"HTTP/1.1 {response.status} {PHRASES.get(response.status, '')}"]
    lines += [f"{name}: {' '.join(value.splitlines())}" for name, value in response.headers]
    lines += [f"Content-Type: {body.media_type}"] if body.media_type else []
    content = jsontext.dumps(body.value).decode() if body.kind == "json" else text(body.value or "")
    return "\r\n".join([*lines, "", content])


def _joined(parts: Sequence[str], boundary: str) -> str:
    return "".join(f"--{boundary}\r\n{part}\r\n" for part in parts) + f"--{boundary}--\r\n"
