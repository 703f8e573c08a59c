"""Every documented encoding gives the same text, whole or as a stream."""

import random

import pytest

from reapipe import textfile

UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le", "utf-32-be"]
WESTERN = ['name = "é"', '{"a":"x"}', '# Zoë, “Größe”: 5 €\n[[environment]]\ncapture = "café.har"\n']
OTHER = [
    '# 日本語のテキストです。\n[[environment]]\ncapture = "Привет 😀.har"\n',
    '# ┌──────────┐\n# │ §§ ±± ¤¤ │\n[[environment]]\ncapture = "a.har"\n',
    '# coding: cp1252\nprompt = "Ã© is how é looks when it is misread"\n',
]
FRAMES = [
    'name = "%s"\n',
    '# %s\nname = "shop"\ncapture = "a.har"\n',
    '{"a":"%s"}',
    '{"log":{"comment":"%s","entries":[]}}',
    "# " + "x y z " * 200 + '\nname = "%s"\n',
    '[[task]]\ninstruction = "Rename %s"\n',
]
WESTERN_WORDS = ["shop", "café", "Müller", "naïve £5", "ß", "ñ", "“q”", "½", "€", "ação", "µm²", "ÄÖÜ", "a—b", "\xd7"]
OTHER_WORDS = ["日本語", "Привет", "→ ✓", "😀", "Ω", "한국어"]


def streamed(data):
    cut = textfile.OPENING_BYTES
    rest = (data[start : start + 7] for start in range(cut, len(data), 7))
    return textfile.from_utf8(b"".join(textfile.as_utf8(data[:cut], rest)))


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("text", WESTERN + OTHER)
def test_unicode_is_read_with_or_without_a_bom(text, encoding):
    assert textfile.decode(text.encode(encoding)) == text


@pytest.mark.parametrize("text", WESTERN)
def test_windows_1252_is_read(text):
    assert textfile.decode(text.encode("cp1252")) == text


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_a_few_characters_outside_ascii_are_enough(encoding):
    words = WESTERN_WORDS if encoding == "cp1252" else WESTERN_WORDS + OTHER_WORDS
    texts = [frame % word for frame in FRAMES for word in words]
    assert [textfile.decode(text.encode(encoding)) for text in texts] == texts


def test_any_utf8_without_a_nul_is_read_as_utf8():
    chance = random.Random(0)
    blocks = [(1, 0x80), (0x20, 0x7F), (0x80, 0x100), (0x100, 0x800), (0x800, 0xD800), (0xE000, 0x110000)]
    for _ in range(1000):
        used = chance.sample(blocks, chance.randint(1, 3))
        drawn = (chr(chance.randrange(*chance.choice(used))) for _ in range(chance.choice([1, 2, 5, 12, 40, 600])))
        text = "".join(character for character in drawn if character not in "\r\x1a\ufeff")  # these are tidied away
        assert textfile.decode(text.encode()) == text


@pytest.mark.parametrize("encoding", [*UNICODE, "cp1252"])
def test_the_first_accent_may_come_late(encoding):
    text = '{"log": {"comment": "' + "plain words " * 2000 + 'café"}}'
    assert textfile.decode(text.encode(encoding)) == streamed(text.encode(encoding)) == text


@pytest.mark.parametrize("encoding", UNICODE)
@pytest.mark.parametrize("opening", ['{"log":{"comment":"', '{\r\n\t"log": {"comment": "', '{"comment":"'])
def test_a_stream_may_leave_ascii_early(opening, encoding):
    text = opening + '日本語のテキスト 😀"}'
    assert streamed(text.encode(encoding)) == text


def test_a_stray_byte_in_a_stream_leaves_the_utf8_around_it():
    assert streamed('{"log": {"comment": "naïve 日本 caf'.encode() + b'\xe9 \x81"}}').endswith(
        'naïve 日本 café \ufffd"}}'
    )


def test_line_ends_and_an_end_of_file_mark_are_tidied():
    assert textfile.decode(b"a = 1\r\nb = 2\rc = 3\n\x1a") == "a = 1\nb = 2\nc = 3\n"


def test_an_empty_file_is_empty_text():
    assert textfile.decode(b"") == streamed(b"") == ""


def test_bytes_in_no_encoding_are_refused():
    with pytest.raises(UnicodeError, match="not UTF-8, UTF-16, UTF-32 or Windows-1252"):
        textfile.decode(b"\x81\x8d\x90")
