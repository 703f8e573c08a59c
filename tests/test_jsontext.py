import json

import pytest

from reapipe import jsontext


@pytest.mark.parametrize("number", [2**53 + 1, 2**64, -(2**63) - 1, 10**40 + 7])
def test_integers_keep_every_digit(number):
    text = b'{"id":%d}' % number
    assert jsontext.loads(text) == {"id": number}
    assert jsontext.dumps({"id": number}) == text


@pytest.mark.parametrize("text", [b"", b"{", b"NaN", b'"\\ud800"', b"\xff", b"[" * 5000])
@pytest.mark.parametrize("opening", [b"", b"[12345678901234567890123,"])
def test_strict_parsing_raises_value_error_with_or_without_a_big_integer(opening, text):
    with pytest.raises(ValueError):
        jsontext.loads(opening + text + b"]" * bool(opening))


def test_lenient_parsing_mends_what_json_cannot_carry():
    text = b'{"a":NaN,"b":[-Infinity,1e999],"\\udc00":"x\\ud800\ty","big":123456789012345678901234}'
    mended = {"a": None, "b": [None, None], "\ufffd": "x\ufffd\ty", "big": 123456789012345678901234}
    assert jsontext.loads_leniently(text) == mended


def test_output_is_valid_whatever_goes_in():
    assert json.loads(jsontext.dumps({"z": "é\ud800", "a": float("nan")}).decode()) == {"z": "é\ufffd", "a": None}


def test_members_keep_their_order():
    assert jsontext.dumps(jsontext.loads(b'{"z":1,"a":{"y":2,"b":3}}')) == b'{"z":1,"a":{"y":2,"b":3}}'
