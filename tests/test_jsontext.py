import json
import pickle

import pytest

from reapipe import jsontext


@pytest.mark.parametrize("number", [2**53 + 1, 2**64, -(2**63) - 1, 10**40 + 7])
def test_integers_keep_every_digit(number):
    text = b'{"id":%d}' % number
    assert jsontext.loads(text) == {"id": number}
    assert jsontext.dumps({"id": number}) == text


@pytest.mark.parametrize("number", [b"0.1234567890123456789", b"-12345678.123456789012", b"1.00000000000000000001e5"])
def test_decimals_keep_every_digit(number):
    text = b'{"rate":%b}' % number
    value = jsontext.loads(text)
    assert value == {"rate": float(number)}
    for copy in (value, pickle.loads(pickle.dumps(value)), jsontext.to_builtins(value)):
        assert jsontext.dumps(copy) == jsontext.encode(copy) == text
    assert jsontext.dumps(jsontext.loads_leniently(b"[NaN,%b]" % number)) == b"[null,%b]" % number


def test_only_a_decimal_that_a_float_would_round_is_long():
    one, other, plain = jsontext.loads(b"[0.10000000000000000001,0.10000000000000000002,0.30000000000000004]")
    assert one != other
    assert type(plain) is float


@pytest.mark.parametrize("text", [b"", b"1e999", b"{", b"NaN", b'"\\ud800"', b"\xff", b"[" * 5000])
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
