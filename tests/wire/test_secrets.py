"""What a dialect would decode is searched for secrets before it is stored."""

import base64
import json

import pytest

from tests.support.dialects import Copy
from tests.support.har import entry
from tests.support.tables import rows

KEY = "mK7x2Qw9Lp4Zt8Vb1Nc6"
PACKED = base64.b64encode(json.dumps({"limit": 5, "api_key": KEY}).encode()).decode()
PATCH = [{"op": "replace", "path": "/password", "value": KEY}]


@pytest.mark.parametrize(
    "call",
    [
        entry("GET", "/tools", rows(), request_headers={"X-Service-Account": KEY}),
        entry("GET", f"/tools?q={PACKED}", rows()),
        entry("GET", f"/tools?q=(api_key:{KEY},limit:5)", rows()),
        entry("GET", "/keys", f'id;name;api_key\r\n1;"a;b";{KEY}\r\n', media_type="text/csv"),
        entry("PATCH", "/tools/1", rows()[0], sent=PATCH, sent_type="application/json-patch+json"),
    ],
    ids=["header", "base64", "rison", "csv", "json-patch"],
)
def test_no_secret_is_stored(tmp_path, call):
    Copy(tmp_path, entry("GET", "/tools/1", rows()[0]), call)
    stored = b"".join(path.read_bytes() for path in (tmp_path / "cache").rglob("*") if path.is_file())
    assert b"Anvil" in stored and KEY.encode() not in stored and PACKED.encode() not in stored
