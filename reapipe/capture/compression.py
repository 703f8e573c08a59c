"""Bodies that a recorder left compressed. Most recorders decode the body and keep the header, so the bytes decide."""

import zlib

from reapipe.model.files import plain_text

_ZLIB_MAGIC = (b"\x1f\x8b\x08", b"\x78\x01", b"\x78\x9c", b"\x78\xda")
_ZSTD_MAGIC = b"\x28\xb5\x2f\xfd"


def undone(data: bytes, encoding: str, limit: int) -> bytes | None:
    """The plain bytes. None if they are damaged, longer than the limit, or in Zstandard."""
    if data.startswith(_ZLIB_MAGIC):
        return _inflated(data, zlib.MAX_WBITS | 32, limit)
    if encoding == "zstd" and data.startswith(_ZSTD_MAGIC):
        return None
    if encoding not in ("br", "deflate") or plain_text(data) is not None:
        return data
    # Neither has a signature, so bytes that do not decode were binary to begin with.
    plain = _from_brotli(data, limit) if encoding == "br" else _inflated(data, -zlib.MAX_WBITS, limit)
    return data if plain is None else plain


def _inflated(data: bytes, window_bits: int, limit: int) -> bytes | None:
    inflater = zlib.decompressobj(window_bits)
    try:
        plain = inflater.decompress(data, limit)
    except zlib.error:
        return None
    return plain if inflater.eof else None


def _from_brotli(data: bytes, limit: int) -> bytes | None:
    import brotli  # type: ignore[import-untyped]

    decoder = brotli.Decompressor()
    try:
        plain: bytes = decoder.process(data, output_buffer_limit=limit + 1)
    except brotli.error:
        return None
    return plain if decoder.is_finished() or len(plain) > limit else None
