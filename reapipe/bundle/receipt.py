"""The list of a bundle's files, by which reapipe knows a folder that it wrote and nobody changed."""

import hashlib
from collections.abc import Mapping
from pathlib import Path

import msgspec

RECEIPT = "reapipe-bundle.json"


def receipt(files: Mapping[str, bytes]) -> bytes:
    """The receipt for these files."""
    digests = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
    return msgspec.json.format(msgspec.json.encode({"version": 1, "sha256": digests})) + b"\n"


def untouched_files(directory: Path) -> dict[str, bytes] | None:
    """The files of a bundle that still matches its receipt, or None for any other folder."""
    try:
        written = (directory / RECEIPT).read_bytes()
        paths = list(directory.rglob("*"))
        if any(path.is_symlink() or not (path.is_dir() or path.is_file()) for path in paths):
            return None
        files = {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths if path.is_file()}
    except OSError:
        return None
    return files if receipt({name: files[name] for name in files if name != RECEIPT}) == written else None
