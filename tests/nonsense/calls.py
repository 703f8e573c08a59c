"""What a HAR entry sends and is answered."""

import base64
import json
from dataclasses import dataclass
from typing import Any
from urllib.parse import parse_qsl, urlsplit


@dataclass(frozen=True)
class Call:
    host: str
    path: str
    parameters: list
    """The pairs of the query and of a form."""
    sent: Any
    answer: Any
    refused: bool

    @classmethod
    def of(cls, entry):
        url, post = urlsplit(entry["request"]["url"]), entry["request"].get("postData") or {}
        text, form = post.get("text") or "", is_form(post.get("mimeType") or "")
        answer = parse(answer_text(entry))
        return cls(
            url.netloc,
            url.path,
            parse_qsl(url.query) + (parse_qsl(text) if form else []),
            None if form else parse(text),
            answer,
            is_refusal(entry["response"]["status"], answer),
        )


def parse(text):
    """The object or array that a text holds, or else the text."""
    try:
        return json.loads(text) if text.lstrip().startswith(("{", "[")) else text
    except ValueError:
        return text


def answer_text(entry):
    """Empty for a body that is no text."""
    content = entry["response"]["content"]
    text = content.get("text") or ""
    try:
        return base64.b64decode(text).decode() if content.get("encoding") == "base64" else text
    except ValueError:
        return ""


def is_form(media_type):
    return media_type.startswith("application/x-www-form-urlencoded")


def is_refusal(status, body):
    return status >= 400 or (isinstance(body, dict) and bool(body.get("errors") or body.get("error")))


def walk(value, holder=""):
    """Each object and each text in a value, with the member that holds it. JSON in a text is entered too."""
    if isinstance(value, str) and isinstance(value := parse(value), dict):
        holder = ""
    if isinstance(value, dict | str):
        yield holder, value
    if isinstance(value, dict):
        for name, member in value.items():
            yield from walk(member, name)
    elif isinstance(value, list):
        for item in value:
            yield from walk(item, holder)
