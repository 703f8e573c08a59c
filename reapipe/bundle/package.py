"""The copy of reapipe that a bundle's image installs. It is never fetched by name."""

import base64
import hashlib
import io
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from reapipe.refusal import Refusal

_SOURCE = Path(__file__).parent.parent
_PLAIN_FILE_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._+-]*\.(whl|tar\.gz)")
_LEFTOVERS = re.compile(r"\..*|__pycache__|.*(\.pyc|\.orig|~)")
_INSTALLED_ELSEWHERE = "reapipe/training/adapters/verifiers/plugin.py"
"""pyproject.toml makes this a top-level module, so only a checkout has it inside the package."""
_ARCHIVE_SIGNATURES = (b"PK\x03\x04", b"\x1f\x8b")


class Package(NamedTuple):
    name: str
    content: bytes


def given_package(path: Path) -> Package:
    """Read the wheel or source archive that the user chose."""
    advice = "Make one with `pip wheel --no-deps .` in a checkout of reapipe."
    if not _PLAIN_FILE_NAME.fullmatch(path.name):
        cause = f"The package {path.name!r} is not a .whl or .tar.gz with a name of letters, digits and ._+- only."
        raise Refusal("bundle", "invalid_request", cause, advice)
    try:
        content = path.read_bytes()
    except OSError as error:
        raise Refusal("bundle", "invalid_request", f"Cannot read {path}: {error.strerror}.", advice) from error
    if not content.startswith(_ARCHIVE_SIGNATURES):
        raise Refusal("bundle", "invalid_request", f"{path} is not an archive.", advice)
    return Package(path.name, content)


@cache
def running_package() -> Package:
    """Pack the running reapipe as a wheel, whether it came from a wheel, a git URL or a checkout.

    The wheel names no dependencies, because the image installs the pinned ones beside it. Its members are
    neither dated nor compressed, so its bytes depend on the source alone.
    """
    version = _version()
    info = f"reapipe-{version}.dist-info"
    members = {
        **dict(sorted(_source_files(_SOURCE, "reapipe"))),
        f"{info}/METADATA": f"Metadata-Version: 2.1\nName: reapipe\nVersion: {version}\n".encode(),
        f"{info}/WHEEL": b"Wheel-Version: 1.0\nGenerator: reapipe\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
        f"{info}/entry_points.txt": b"[console_scripts]\nreapipe = reapipe.cli:main\n",
    }
    record = "".join(_record_line(name, content) for name, content in members.items()) + f"{info}/RECORD,,\n"
    return Package(f"reapipe-{version}-py3-none-any.whl", _zipped({**members, f"{info}/RECORD": record.encode()}))


def _version() -> str:
    try:
        return metadata.version("reapipe")
    except metadata.PackageNotFoundError:
        return "0"


def _source_files(folder: Path, prefix: str) -> Iterator[tuple[str, bytes]]:
    for path in folder.iterdir():
        if _LEFTOVERS.fullmatch(path.name) or (name := f"{prefix}/{path.name}") == _INSTALLED_ELSEWHERE:
            continue
        if path.is_file():
            yield name, path.read_bytes()
        elif path.is_dir():
            yield from _source_files(path, name)


def _record_line(name: str, content: bytes) -> str:
    digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).rstrip(b"=").decode()
    return f"{name},sha256={digest},{len(content)}\n"


def _zipped(members: dict[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in members.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system, entry.external_attr = 3, 0o100644 << 16  # A plain Unix file, on Windows too.
            archive.writestr(entry, content)
    return buffer.getvalue()
