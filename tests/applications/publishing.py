"""What a saved recording may hold: API calls, with no credential and no path of the machine that made it."""

import hashlib
import json
import re
from urllib.parse import urlsplit

from tests.applications.application import tools

CREDENTIAL = re.compile(r"authorization|cookie|[cx]srf|api-?key|(auth|token|session-id)$", re.IGNORECASE)
ASSET_TYPE = re.compile(r"html|javascript|css|font|image/|wasm|manifest")
ASSET_PATH = re.compile(r"\.(m?js|css|map|woff2?|ttf|ico|svg)$|/(locales?|i18n|translations?)/|openapi|swagger")
CSRF_PARAMETER = re.compile(r"[?&]_?[cx]srf\w*=[^&]*$|(?<=[?&])_?[cx]srf\w*=[^&]*&")
ISSUED_TOKEN = re.compile(r'\\"token\\": ?\\"([0-9a-f]{32,64})\\"')


def is_api_call(entry, application):
    request, response = entry["request"], entry["response"]
    path = urlsplit(request["url"]).path
    if not request["url"].startswith(tuple(application.url + start for start in application.api_paths)):
        return False
    if entry.get("_resourceType", "fetch") not in ("fetch", "xhr"):
        return False
    if request["method"] != "GET":
        return True
    is_asset = response["status"] < 400 and ASSET_TYPE.search(response["content"].get("mimeType", ""))
    return response["status"] >= 200 and not is_asset and not ASSET_PATH.search(path)


def publishable(text, application):
    """The text of a HAR, as it may be saved."""
    for folder, stand_in in ((application.folder.parent, "/srv"), (tools(), "/opt")):
        text = text.replace(str(folder), stand_in)
    for token in set(ISSUED_TOKEN.findall(text)):
        text = text.replace(token, hashlib.sha256(token.encode()).hexdigest()[: len(token)])
    log = json.loads(text)["log"]
    log.pop("pages", None)
    log["entries"] = [entry for entry in log["entries"] if is_api_call(entry, application)]
    for entry in log["entries"]:
        entry.pop("pageref", None)
        request = entry["request"]
        request["url"] = CSRF_PARAMETER.sub("", request["url"])
        request["queryString"] = [
            pair for pair in request["queryString"] if not CSRF_PARAMETER.match(f"?{pair['name']}=")
        ]
        for message in (request, entry["response"]):
            message["cookies"] = []
            message["headers"] = [header for header in message["headers"] if not CREDENTIAL.search(header["name"])]
    return json.dumps({"log": log}, ensure_ascii=False, separators=(",", ":"))
