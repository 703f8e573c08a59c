"""`--rewrite-links`."""

import signal

import httpx
import pytest

from reapipe.refusal import Refusal
from reapipe.serve.options import Options
from tests.support.har import ORIGIN, entry, write_har
from tests.support.serving import serving

OTHERS = f"{ORIGIN}.example/a {ORIGIN}:81/b"


def pin(number, target):
    return {"id": number, "url": f"{ORIGIN}/api/pins/{number}", "target": target}


def pins():
    rows = [pin(1, OTHERS), pin(2, f"See {ORIGIN}.")]
    yield entry("GET", "/api/pins", rows[:])
    for number in (3, 4):
        rows.append(row := pin(number, f"{ORIGIN}/api/pins/{number % 2 + 1}"))
        yield entry("POST", "/api/pins", row, sent={"target": row["target"]}, status=201)
        yield entry("GET", f"/api/pins/{number}", row)


def test_links_lead_to_the_copy_and_the_state_keeps_the_recorded_ones(tmp_path):
    har = write_har(tmp_path / "pins.har", *pins())
    with serving(har, "--http", "--rewrite-links", "--cache", tmp_path / "cache") as server:
        with httpx.Client(trust_env=False) as client:
            for base in (server.url, f"{server.url}/_reapipe/envs/app-test"):
                first, second, *_ = client.get(f"{base}/api/pins").json()
                assert (first["url"], first["target"]) == (f"{base}/api/pins/1", OTHERS)
                assert second["target"] == f"See {base}."
                made = client.post(f"{base}/api/pins", json={"target": first["url"]}).json()
                assert made["url"].startswith(base)
                assert client.get(made["url"]).json()["target"] == first["url"]
        entities = server.data("data/get")["result"]["parts"][0]["data"]["rea_state"]["entities"]
        assert entities[-1]["fields"]["target"] == f"{ORIGIN}/api/pins/1"
        server.stop(signal.SIGTERM)


def test_it_needs_the_application_s_routes():
    with pytest.raises(Refusal, match="rewrite-links"):
        Options(rewrite_links=True).completed({})
