"""A seed's recordings as HAR files, laid out as the corpus is."""

import json
from datetime import UTC, datetime

from tests.synthetic import scripts
from tests.synthetic.generator import launch


def write_recordings(seed, folder):
    """Write the capture, the probes and their twins. Returns each probe's steps by its file."""
    folder.mkdir(parents=True, exist_ok=True)
    features = "".join(f"- {feature}\n" for feature in launch(seed).features)
    (folder / "README.md").write_text(f"# Synthetic application {seed}\n\n{features}", encoding="utf-8")
    (folder / "capture.har").write_bytes(har(scripts.capture(seed)))
    probes = {}
    for name in scripts.PROBES:
        path = folder / f"probe-{name}.har"
        probes[path] = scripts.probe(seed, name)
        path.write_bytes(har(probes[path]))
        path.with_suffix(".twin.har").write_bytes(har(scripts.probe(seed, name, twin=True)))
    return probes


def har(steps):
    log = {
        "version": "1.2",
        "creator": {"name": "tests.synthetic", "version": "1"},
        "entries": list(map(_entry, steps)),
    }
    return json.dumps({"log": log}).encode()


def _entry(step):
    request, response = step.request, step.response
    text = "" if response.body is None else json.dumps(response.body)
    sent = {"Content-Type": request.media_type} if request.media_type else {}
    received = ({"Content-Type": "application/json"} if text else {}) | response.headers
    return {
        "startedDateTime": datetime.fromtimestamp(step.started - 0.01, UTC).isoformat(timespec="milliseconds"),
        "time": 20,
        "request": {
            "method": request.method,
            "url": request.url,
            "headers": _headers(sent),
            "bodySize": len(request.text),
            **({"postData": {"mimeType": request.media_type, "text": request.text}} if sent else {}),
        },
        "response": {
            "status": response.status,
            "headers": _headers(received),
            "content": {"size": len(text), "mimeType": received.get("Content-Type", ""), "text": text},
        },
    }


def _headers(headers):
    return [{"name": name, "value": value} for name, value in headers.items()]
