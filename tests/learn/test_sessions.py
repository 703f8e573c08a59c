"""Signing in and out changes no row, and is served all the same."""

import pytest

from tests.support.dialects import Copy, is_sure
from tests.support.har import entry
from tests.support.serving import SHOP

ANN = {"email": "ann@shop.test", "password": "not-a-real-one"}


@pytest.mark.parametrize(
    ("sign_in", "sign_out"),
    [("POST /api/sessions", "DELETE /api/sessions/current"), ("POST /auth/log-in", "POST /auth/logout")],
)
def test_both_answer_as_recorded_and_only_the_password_is_doubted(tmp_path, sign_in, sign_out):
    others = entry("POST", "/api/reindex", sent={"all": True}, status=204), entry(*sign_out.split(), status=204)
    copy = Copy(tmp_path, entry(*sign_in.split(), sent=ANN, status=204), *SHOP, *others)
    entered, listed = copy.http.request(*sign_in.split(), json=ANN), copy.http.get("/api/items")
    left = copy.http.request(*sign_out.split())
    assert [(got.status_code, is_sure(got)) for got in (entered, listed, left)] == [
        (204, False),
        (200, True),
        (204, True),
    ]
    assert copy.http.post("/api/reindex", json={"all": True}).status_code == 501
