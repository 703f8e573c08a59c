"""A folder of recordings, rewritten in nonsense."""

import json
from urllib.parse import parse_qsl, urlsplit

from tests.nonsense.calls import Call, answer_text, is_form, parse
from tests.nonsense.dictionary import Dictionary
from tests.nonsense.translation import Translation
from tests.nonsense.usage import Usage

URL_HEADERS = {"link", "location", "content-location", "referer", ":path"}


def write_nonsense(source, folder, seed=0):
    """Rewrite the capture, the probes and their twins. Returns how many answers do not translate back exactly."""
    texts = {
        path.name: path.read_text("utf-8") for path in [source / "capture.har", *sorted(source.glob("probe-*.har"))]
    }
    hars = {name: json.loads(text) for name, text in texts.items()}
    entries = [entry for har in hars.values() for entry in har["log"]["entries"]]
    dictionary = Dictionary(f"{seed} {source.name}", avoided=" ".join(texts.values()))
    translation = Translation(Usage.of(list(map(Call.of, entries))), dictionary)
    inexact = 0
    for entry in entries:
        sent, answer = _sent(entry), answer_text(entry)
        _rewrite_request(entry["request"], translation)
        _rewrite_response(entry, sent, translation)
        inexact += translation.restored(parse(answer_text(entry)), _sent(entry), sent) != parse(answer)
    folder.mkdir(parents=True, exist_ok=True)
    for name, har in hars.items():
        (folder / name).write_text(json.dumps(har, indent=1), encoding="utf-8")
    translation.write(folder)
    return inexact


def _sent(entry):
    return (entry["request"].get("postData") or {}).get("text") or ""


def _rewrite_request(request, translation):
    request["url"] = translation.rewriter.urls(request["url"])
    request["queryString"] = _pairs(urlsplit(request["url"]).query)
    _rewrite_headers(request, translation)
    post = request.get("postData") or {}
    if post.get("text"):
        media_type = post.get("mimeType") or ""
        post["text"] = translation.sent(post["text"], media_type)
        if is_form(media_type):
            post["params"] = _pairs(post["text"])
        _resize(request, post["text"])


def _rewrite_response(entry, sent, translation):
    response, old = entry["response"], answer_text(entry)
    response["redirectURL"] = translation.rewriter.urls(response.get("redirectURL") or "")
    _rewrite_headers(response, translation)
    if (text := translation.answered(old, response["status"], sent, _sent(entry))) != old:
        response["content"] = {"size": len(text.encode()), "mimeType": response["content"]["mimeType"], "text": text}
        _resize(response, text)


def _rewrite_headers(message, translation):
    for header in message["headers"]:
        if header["name"].lower() in URL_HEADERS:
            header["value"] = translation.rewriter.urls(header["value"])


def _resize(message, text):
    message["bodySize"] = len(text.encode())
    for header in message["headers"]:
        if header["name"].lower() == "content-length":
            header["value"] = str(message["bodySize"])


def _pairs(query):
    return [{"name": name, "value": value} for name, value in parse_qsl(query, keep_blank_values=True)]
