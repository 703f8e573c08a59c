"""Getting at the bytes of a body, wherever and however a recorder put them."""

import base64
import binascii
import re

from reapipe import jsontext
from reapipe.capture import bodies, compression, loose
from reapipe.capture.container import Container
from reapipe.capture.limits import Limits
from reapipe.jsontext import Json
from reapipe.model import files
from reapipe.model.exchange import Body

_CHUNK_LIST = re.compile(rb'\[\s*"[\w+/=]+"(?>(?:\s*,\s*"[\w+/=]*")*)\s*\]')
_BASE64 = re.compile(rb"[\w+/=\r\n-]*+\s*+")
_JSON_WORD = re.compile(rb"true|false|null|-?\d+")


class Content:
    """The body of a request (`postData`) or of a response (`content`), not yet decoded."""

    def __init__(
        self, message: dict[str, Json], member: str, headers: dict[str, str], container: Container | None
    ) -> None:
        self._holder, self._container = loose.members(message.get(member)), container
        declared = headers.get("content-type") or loose.text(self._holder.get("mimeType"))
        media_type = re.split("[;,]", declared)[0].strip().lower()
        self.media_type = media_type if re.fullmatch(r"[\w.+-]+/[\w.+-]+", media_type, re.ASCII) else ""
        self.attached = loose.text(self._holder.get("_file"))
        """The name of the file that holds the body, if one does."""
        self._compression = headers.get("content-encoding", "").lower()
        self.size = max(loose.number(self._holder.get("size")), 0)
        """As the recorder gives it."""
        self._sent = max(loose.number(headers.get("content-length")), self.size)
        self._length = None
        """Of a request's body on the wire, if the entry says."""
        self.is_said_empty = headers.get("content-length") == "0"
        if member == "postData":  # in a response, some recorders count headers and chunk framing in bodySize
            self._length = int(loose.number(headers.get("content-length"))) or None
            self._sent = max(loose.number(message.get("bodySize")), self._sent)
            self.is_said_empty |= message.get("bodySize") == 0
        is_labelled = self.media_type and (self._holder or member != "postData")
        if is_labelled and "text" not in self._holder and self._holder.get("size") != 0 and not self.is_said_empty:
            self._sent = max(self._sent, 1)

    def opening(self, size: int = 48) -> bytes:
        """The first bytes, which tell a large asset from data without decoding it."""
        if isinstance(text := self._holder.get("text"), str) and text:
            return self._bytes_of(text[: size // 3 * 4]) or b""
        return self._attachment(size) or b""

    def read(self, limits: Limits, decode: bodies.Decoder = bodies.decode) -> tuple[Body, int]:
        """The body, and how many bytes it was decoded from."""
        data = self._plain(limits)
        if data == b"" and (form := self._from_params()):
            return form, len(jsontext.dumps(form.value))
        if data is None:
            return Body("unknown", media_type=self.media_type), 0
        return decode(data, self.media_type, limits, whole=self._is_whole(data), sent=self._length), len(data)

    def whole(self, limits: Limits) -> bytes | None:
        """The bytes, unless some are missing or they are over the limit."""
        data = self._plain(limits)
        return data if data is not None and self._is_whole(data) and len(data) <= limits.body_bytes else None

    def _plain(self, limits: Limits) -> bytes | None:
        data = self._stored(limits)
        return data and self._inflated(data, limits.body_bytes)

    def _is_whole(self, data: bytes) -> bool:
        """Sizes are loose: some count UTF-16 units, and some the bytes on the wire. Only a wide gap means a cut."""
        return len(data) >= self.size * 0.9 - 64 if data else not self._sent

    def _stored(self, limits: Limits) -> bytes | None:
        text = self._holder.get("text")
        if isinstance(text, dict | list):
            return jsontext.dumps(text)
        if text := loose.text(text):
            return self._bytes_of(text)
        return self._attachment(limits.body_bytes + 1)

    def _attachment(self, size: int) -> bytes | None:
        return self._container.attachment(self.attached, size) if self.attached and self._container else b""

    def _bytes_of(self, text: str) -> bytes | None:
        data = text.encode(errors="replace")
        if loose.text(self._holder.get("encoding")).lower() == "base64":
            return self._unless_plain(data)
        if self._length == len(text) != len(data) and max(text) <= "\xff":  # Firefox gives each byte a character
            return text.encode("latin-1") if self.media_type == bodies.MULTIPART else data
        return data

    def _unless_plain(self, data: bytes) -> bytes | None:
        """Decode base64. Some recorders put that label on every body, encoded or not."""
        if not _BASE64.fullmatch(data) or ("json" in self.media_type and _JSON_WORD.fullmatch(data)):
            return data
        decoded = _from_base64(data)
        is_word = self.media_type.startswith("text/") and self.size == len(data) < 64 and not self._compression
        return data if is_word and files.plain_text(decoded or b"\0") is None else decoded

    def _inflated(self, data: bytes, limit: int) -> bytes | None:
        """Undo compression that the recorder left in place. None if that fails."""
        is_marked = self._holder.get("_isBinary") or self._holder.get("encoding") == "base64"
        if (self._compression or is_marked) and _CHUNK_LIST.fullmatch(data):
            joined = _joined(jsontext.loads(data))
            plain = compression.undone(joined, self._compression, limit)
            if is_marked or (plain is not None and plain != joined):  # else it is an API's list of strings
                return plain
        is_archive = not self._compression and self.media_type.endswith(("zip", "octet-stream", "tar"))
        return data if is_archive else compression.undone(data, self._compression, limit)

    def _from_params(self) -> Body | None:
        if not (params := loose.named(self._holder.get("params"))):
            return None
        multipart = self.media_type.startswith("multipart/") or any(param.get("fileName") for param in params)
        value = bodies.fields((loose.text(param["name"]), _value_of(param)) for param in params)
        if multipart:
            return Body("multipart", value, bodies.MULTIPART)
        return Body("form", value, bodies.FORM)


def _value_of(param: dict[str, Json]) -> Json:
    """Recorders put anything in the value of a file, so only that of a text is believed."""
    value, media_type = loose.text(param.get("value")), loose.text(param.get("contentType")).lower()
    if filename := loose.text(param.get("fileName")):
        is_content = media_type.startswith("text/") and value not in ("", "(binary)", filename)
        return files.file_of(filename, media_type, value.encode() if is_content else None)
    return value


def _joined(chunks: list[str]) -> bytes:
    """Polly.JS stores a compressed body as a list of chunks, once in hex and now in base64."""
    try:
        return bytes.fromhex("".join(chunks))
    except ValueError:
        return b"".join(_from_base64(chunk.encode()) or b"" for chunk in chunks)


def _from_base64(data: bytes) -> bytes | None:
    try:
        return base64.urlsafe_b64decode(data + b"==")  # reads both alphabets, padded or not
    except binascii.Error:
        return None
