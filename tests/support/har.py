"""Make a HAR in one call.

path = write_har(
    tmp_path / "shop.har",
    entry("GET", "/api/items", [{"id": 1}]),
    entry("POST", "/api/items", {"id": 2}, sent={"name": "pen"}, status=201),
)
"""

import base64
import json
from datetime import UTC, datetime, timedelta

ORIGIN = "http://app.test"
START = datetime(2026, 1, 1, tzinfo=UTC)


def entry(
    method,
    url,
    answer=None,
    *,
    sent=None,
    status=200,
    media_type=None,
    sent_type=None,
    headers=None,
    request_headers=None,
    **members,
):
    """One call. A body is text if a str, base64 if bytes, absent if None, and otherwise JSON."""
    request = {"method": method, "url": ORIGIN + url if url.startswith("/") else url, "headers": _list(request_headers)}
    if sent is not None:
        request["postData"] = _content(sent, sent_type)
    response = {"status": status, "headers": _list(headers), "content": _content(answer, media_type)}
    return {"time": 5, "request": request, "response": response, **members}


def har(*entries):
    """A HAR document. Calls with no time of their own are a second apart."""
    timed = [{"startedDateTime": (START + timedelta(seconds=n)).isoformat(), **e} for n, e in enumerate(entries)]
    return {"log": {"version": "1.2", "creator": {"name": "tests", "version": "1"}, "entries": timed}}


def write_har(path, *entries):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(har(*entries)), encoding="utf-8")
    return path


def form_data(**fields):
    """A multipart body with the boundary `cut`. A file is its name, its media type and its bytes."""
    data = b""
    for name, value in fields.items():
        more = f'; filename="{value[0]}"\r\nContent-Type: {value[1]}' if isinstance(value, tuple) else ""
        data += f'--cut\r\nContent-Disposition: form-data; name="{name}"{more}\r\n\r\n'.encode()
        data += (value[2] if more else value.encode()) + b"\r\n"
    return data + b"--cut--\r\n"


def _list(headers):
    return [{"name": name, "value": value} for name, value in (headers or {}).items()]


def _content(body, media_type):
    if body is None:
        return {"size": 0, "mimeType": media_type or "", "text": ""}
    if isinstance(body, bytes):
        text = base64.b64encode(body).decode()
        media_type = media_type or "application/octet-stream"
        return {"size": len(body), "mimeType": media_type, "text": text, "encoding": "base64"}
    text, usual = (body, "text/plain") if isinstance(body, str) else (json.dumps(body), "application/json")
    return {"size": len(text.encode(errors="replace")), "mimeType": media_type or usual, "text": text}
