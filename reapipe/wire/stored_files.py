"""Files that are uploaded and later downloaded. Each travels as a JSON value, so the state can hold one of any type.

    GET /files/7/content   image/png, bytes     <->   {"media_type": "image/png", "content": "data:;base64,..."}
    PUT /files/7/content   image/png, bytes     <->   the same, with "filename" and "size"

Where a recorder dropped an upload's bytes, a later download of that file gives them back.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self
from urllib.parse import unquote

from msgspec.structs import replace

from reapipe.jsontext import Json
from reapipe.limits import MAX_STATE_BYTES
from reapipe.model import files
from reapipe.model.exchange import Body, Record, Request, Response
from reapipe.model.values import as_list, scalars, text
from reapipe.wire.dialect import Dialect

_ROOM = MAX_STATE_BYTES // 4
"""For the files of one route. Beyond it, recordings answer."""
_LOOK_AHEAD = 200


class _Transfer(NamedTuple):
    """One file on its way up, and on its way down again."""

    upload: Record
    file: dict[str, Json]
    download: Record

    def route(self, record: Record) -> str:
        """A path with `*` for each segment that names the file or holds a number."""
        names = _names(self.upload, self.file)
        steps = _steps(record.request.path)
        return "/".join("*" if step in names or _is_value(step) else step for step in steps)


class StoredFiles(Dialect, frozen=True):
    downloads: tuple[str, ...]
    """The routes that answer with a file."""
    uploads: tuple[str, ...] = ()
    """The routes that take a file as their whole body."""

    @classmethod
    def bid(cls, records: Sequence[Record]) -> Self | None:
        transfers = list(_transfers(records))
        routes = dict.fromkeys(transfer.route(transfer.download) for transfer in transfers)
        if not (downloads := tuple(route for route in routes if _size_at(route, records) <= _ROOM)):
            return None
        bare = (
            transfer.route(transfer.upload) for transfer in transfers if transfer.upload.request.body.kind == "binary"
        )
        return cls(downloads, tuple(dict.fromkeys(bare)))

    def speaks(self, request: Request) -> bool:
        routes = self.downloads if request.method == "GET" else self.uploads
        return any(_fits(route, request.path) for route in routes)

    def calls(self, request: Request) -> list[Request]:
        if request.method == "GET" or request.body.kind not in ("text", "binary"):
            return [request]
        return [replace(request, body=Body("json", _bare_file(request), files.AS_JSON))]

    def request(self, call: Request) -> Request:
        return replace(call, body=files.unwrapped(call.body))

    def results(self, request: Request, response: Response) -> list[Response]:
        body = response.body
        is_named = "content-disposition" in dict(response.headers)
        is_file = body.kind in ("text", "binary") or (
            body.kind == "json" and (is_named or request.path.endswith(".json"))
        )
        if request.method != "GET" or response.status != 200 or not is_file:
            return [response]
        file = {"media_type": body.media_type, "content": files.content_of(files.bytes_in(body))}
        return [replace(response, body=Body("json", file, files.AS_JSON))]

    def response(self, request: Request, results: Sequence[Response]) -> Response:
        return replace(results[0], body=files.unwrapped(results[0].body))

    def read(self, records: Sequence[Record]) -> Iterator[Record]:
        found = {id(each.file): each.download for each in _transfers(records) if "content" not in each.file}
        for record in records:
            yield from self.decoded(_with_bytes(record, found))


def _transfers(records: Sequence[Record]) -> Iterator[_Transfer]:
    for place, upload in enumerate(records):
        request = upload.request
        sent = [_bare_file(request)] if request.body.kind == "binary" else files.files_in(request.body)
        for file in sent if upload.response.status < 400 else ():
            later = (record for record in records[place + 1 : place + _LOOK_AHEAD] if _is_download(record))
            if download := next((record for record in later if _gives_back(upload, file, record)), None):
                yield _Transfer(upload, file, download)


def _gives_back(upload: Record, file: dict[str, Json], download: Record) -> bool:
    """Without its bytes, a file is known by its size, at a path that the upload named or was told of."""
    data = files.bytes_in(download.response.body)
    if "content" in file:
        return data == files.bytes_of(file["content"])
    sizes = [file["size"]] if "size" in file else scalars(upload.response.body.value)
    own = set(_steps(download.request.path)) - set(_steps(upload.request.path))
    return len(data) in sizes and not own.isdisjoint(_names(upload, file))


def _with_bytes(record: Record, downloads: dict[int, Record]) -> Record:
    body = record.request.body
    if not any(id(file) in downloads for file in files.files_in(body)):
        return record

    def filled(file: Json) -> Json:
        if id(file) not in downloads:
            return file
        return files.file_of(file["filename"], file["media_type"], files.bytes_in(downloads[id(file)].response.body))

    fields = {name: list(map(filled, it)) if isinstance(it, list) else filled(it) for name, it in body.value.items()}
    return replace(record, request=replace(record.request, body=replace(body, value=fields)))


def _bare_file(request: Request) -> dict[str, Json]:
    return files.file_of("", request.body.media_type, files.bytes_in(request.body))


def _is_download(record: Record) -> bool:
    response = record.response
    return (record.request.method, response.status) == ("GET", 200) and response.body.kind in ("text", "binary")


def _size_at(route: str, records: Sequence[Record]) -> int:
    there = (record for record in records if _is_download(record) and _fits(route, record.request.path))
    return sum({record.request.path: len(record.response.body.value) for record in there}.values())


def _names(upload: Record, file: dict[str, Json]) -> set[str]:
    """What may stand for a file in a path: its name, the values of the answer, and the end of each link there."""
    told = [*scalars(upload.response.body.value), *as_list(dict(upload.response.headers).get("location"))]
    ends = (_steps(text(value))[-1] for value in told)
    return {file["filename"], *(end for end in ends if not end.isalpha())} - {""}


def _steps(path: str) -> list[str]:
    return [unquote(step) for step in path.split("/")]


def _is_value(step: str) -> bool:
    is_version = step[:1] == "v" and step[1:].isdecimal()
    return not is_version and any(character.isdigit() or character == "." for character in step)


def _fits(route: str, path: str) -> bool:
    wanted, steps = route.split("/"), _steps(path)
    return len(wanted) == len(steps) and all(one in ("*", other) for one, other in zip(wanted, steps, strict=True))
