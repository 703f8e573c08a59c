"""Fetch the document that a `data/add` names. Errors give a category, and never the address or the content."""

import asyncio
import base64
import os
import stat
from pathlib import Path
from typing import Annotated
from urllib.parse import SplitResult, unquote, urlsplit

import msgspec
from msgspec import Meta, Struct

from reapipe import jsontext, limits, textfile
from reapipe.jsontext import Json
from reapipe.serve.wire import INVALID_PARAMS, SERVER_ERROR

_SHAPE = "data/add takes one part: a data part, or a file part with bytes or a file:// or https:// uri."


class CallFailed(Exception):
    """A JSON-RPC error."""

    def __init__(self, code: int, message: str, **data: Json) -> None:
        super().__init__(message)
        self.code, self.message, self.data = code, message, data


class _File(Struct, rename="camel"):
    bytes: str | None = None
    uri: str | None = None
    mime_type: str | None = None


class _DataPart(Struct, tag_field="kind", tag="data"):
    data: Json


class _FilePart(Struct, tag_field="kind", tag="file"):
    file: _File


class _Params(Struct):
    parts: Annotated[list[_DataPart | _FilePart], Meta(min_length=1, max_length=1)]


async def read_document(params: Json, max_bytes: int) -> Json:
    try:
        (part,) = msgspec.convert(params, _Params).parts
    except msgspec.ValidationError:
        raise CallFailed(INVALID_PARAMS, _SHAPE) from None
    if isinstance(part, _DataPart):
        return part.data
    if part.file.mime_type not in (None, "application/json"):
        raise CallFailed(INVALID_PARAMS, "A file's mimeType must be application/json.")
    try:
        return jsontext.loads(textfile.decode(await _content(part.file, max_bytes)).encode())
    except ValueError:
        raise CallFailed(INVALID_PARAMS, "The file part does not give a JSON document.") from None


async def _content(file: _File, max_bytes: int) -> bytes:
    if file.bytes is not None and file.uri is None:
        return base64.b64decode("".join(file.bytes.split()), validate=True)
    if file.uri is not None and file.bytes is None:
        address = urlsplit(file.uri)
        if address.scheme == "file":
            return await asyncio.to_thread(_read_file, _local_path(address), max_bytes)
        if address.scheme == "https" and address.hostname:
            return await _download(file.uri, max_bytes)
    raise CallFailed(INVALID_PARAMS, _SHAPE)


def _local_path(address: SplitResult) -> Path:
    path = unquote(address.path)
    if address.netloc.lower() not in ("", "localhost") or path[:1] != "/" or path[1:2] in ("/", "\\"):
        raise CallFailed(INVALID_PARAMS, "A file:// uri must give an absolute path on this machine.")
    return Path(path[1:] if os.name == "nt" else path)


def _read_file(path: Path, max_bytes: int) -> bytes:
    def unreadable(reason: str) -> CallFailed:
        return CallFailed(INVALID_PARAMS, f"The file cannot be read: {reason}.", reason=reason)

    try:
        before = path.stat()
        if not stat.S_ISREG(before.st_mode):
            raise unreadable("not-regular-file")
        _check_size(before.st_size, max_bytes)
        with path.open("rb") as file:
            data, after = file.read(before.st_size + 1), os.fstat(file.fileno())
    except (FileNotFoundError, NotADirectoryError):
        raise unreadable("not-found") from None
    except PermissionError:
        raise unreadable("permission") from None
    except OSError:
        raise unreadable("read-failed") from None
    if (before.st_ino, before.st_mtime_ns, before.st_size) != (after.st_ino, after.st_mtime_ns, len(data)):
        raise unreadable("changed")
    return data


async def _download(url: str, max_bytes: int) -> bytes:
    import httpx

    def failed(reason: str) -> CallFailed:
        return CallFailed(SERVER_ERROR, f"The download failed: {reason}.", reason=reason)

    data = bytearray()
    try:
        async with (
            asyncio.timeout(limits.DOWNLOAD_SECONDS),
            httpx.AsyncClient(timeout=None, headers={"accept-encoding": "identity"}) as client,
            client.stream("GET", url) as response,
        ):
            if not response.is_success:
                raise failed("network" if response.is_redirect else "http-status")
            _check_size(int(response.headers.get("content-length", 0)), max_bytes)
            async for chunk in response.aiter_raw():
                data += chunk
                _check_size(len(data), max_bytes)
    except TimeoutError:
        raise failed("timeout") from None
    except httpx.InvalidURL:
        raise CallFailed(INVALID_PARAMS, _SHAPE) from None
    except (httpx.HTTPError, OSError):
        raise failed("network") from None
    return bytes(data)


def _check_size(size: int, max_bytes: int) -> None:
    if size > max_bytes:
        message = f"The file is larger than {max_bytes} bytes. --max-state-bytes raises the limit."
        raise CallFailed(INVALID_PARAMS, message, reason="too-large")
