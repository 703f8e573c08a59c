"""The list of a bundle's files, by which reapipe knows a folder that it wrote and nobody changed."""

import hashlib
import re
from collections.abc import Mapping
from pathlib import Path

import msgspec

RECEIPT = "reapipe-bundle.json"

_LITTER = re.compile(r"\.DS_Store|\._.+|\.localized|Icon\r|(eh)?thumbs\.db|desktop\.ini|\.directory|.+\.pyc", re.I)


def receipt(files: Mapping[str, bytes]) -> bytes:
    """The receipt for these files."""
    digests = {name: hashlib.sha256(files[name]).hexdigest() for name in sorted(files)}
    return msgspec.json.format(msgspec.json.encode({"version": 1, "sha256": digests})) + b"\n"


def is_litter(path: Path) -> bool:
    """Whether a file is one that a file manager or Python leaves wherever it looks, and so nobody's work."""
    return _LITTER.fullmatch(path.name) is not None and path.is_file()


def untouched_files(directory: Path) -> dict[str, bytes] | None:
    """The files of a bundle that still matches its receipt, or None for any other folder."""
    try:
        written = (directory / RECEIPT).read_bytes()
        paths = [path for path in directory.rglob("*") if not is_litter(path)]
        if any(path.is_symlink() or not (path.is_dir() or path.is_file()) for path in paths):
            return None
        files = {path.relative_to(directory).as_posix(): path.read_bytes() for path in paths if path.is_file()}
    except OSError:
        return None
    return files if receipt({name: files[name] for name in files if name != RECEIPT}) == written else None
