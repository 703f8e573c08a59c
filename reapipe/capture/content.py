"""Getting at the bytes of a body, wherever and however a recorder put them."""

import base64
import binascii
import re

from reapipe import jsontext
from reapipe.capture import bodies, compression, loose
from reapipe.capture.container import Container
from reapipe.capture.limits import Limits
from reapipe.jsontext import Json
from reapipe.model.exchange import Body

_CHUNK_LIST = re.compile(rb'\[\s*"[\w+/=]+"(?>(?:\s*,\s*"[\w+/=]*")*)\s*\]')


class Content:
    """The body of a request (`postData`) or of a response (`content`), not yet decoded."""

    def __init__(self, message: dict[str, Json], member: str, headers: dict[str, str], container: Container) -> None:
        self._holder, self._container = loose.members(message.get(member)), container
        declared = headers.get("content-type") or loose.text(self._holder.get("mimeType"))
        media_type = re.split("[;,]", declared)[0].strip().lower()
        self.media_type = media_type if re.fullmatch(r"[\w.+-]+/[\w.+-]+", media_type, re.ASCII) else ""
        self.attached = loose.text(self._holder.get("_file"))
        """The name of the file that holds the body, if one does."""
        self._compression = headers.get("content-encoding", "").lower()
        self._size = max(loose.number(self._holder.get("size")), 0)
        self._sent = max(loose.number(headers.get("content-length")), self._size)
        if member == "postData":  # in a response, some recorders count headers and chunk framing in bodySize
            self._sent = max(loose.number(message.get("bodySize")), self._sent)
        elif "text" not in self._holder and self._holder.get("size") != 0 and headers.get("content-length") != "0":
            self._sent = max(self._sent, bool(self.media_type))

    def opening(self) -> bytes:
        """The first bytes, which tell a large asset from data without decoding it."""
        if isinstance(text := self._holder.get("text"), str) and text:
            return self._bytes_of(text[:64]) or b""
        return (self.attached and self._container.attachment(self.attached, 48)) or b""

    def read(self, limits: Limits) -> tuple[Body, int]:
        """The body, and how many bytes it was decoded from."""
        data = self._stored(limits)
        if data == b"" and (form := self._from_params()):
            return form, len(jsontext.dumps(form.value))
        if data:
            data = self._inflated(data, limits.body_bytes)
        if data is None:
            return Body("unknown", media_type=self.media_type), 0
        # Sizes are loose: some count UTF-16 units, and some the bytes on the wire. Only a wide gap means a cut.
        whole = len(data) >= self._size * 0.9 - 64 if data else not self._sent
        return bodies.decode(data, self.media_type, limits, whole=whole), len(data)

    def _stored(self, limits: Limits) -> bytes | None:
        text = self._holder.get("text")
        if isinstance(text, dict | list):
            return jsontext.dumps(text)
        if text := loose.text(text):
            return self._bytes_of(text)
        return self._container.attachment(self.attached, limits.body_bytes + 1) if self.attached else b""

    def _bytes_of(self, text: str) -> bytes | None:
        data = text.encode(errors="replace")
        if loose.text(self._holder.get("encoding")).lower() != "base64" or _CHUNK_LIST.match(data):
            return data
        return _from_base64(data)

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
    if filename := loose.text(param.get("fileName")):
        return bodies.uploaded_file(filename, loose.text(param.get("contentType")).lower())
    return loose.text(param.get("value"))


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
