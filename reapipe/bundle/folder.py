"""Putting a bundle on disk, whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from reapipe.bundle.receipt import RECEIPT, is_litter, untouched_files
from reapipe.refusal import Refusal, file_refusal


def write_bundle(files: Mapping[str, bytes], directory: Path, *, replace_own: bool) -> None:
    """Write the files beside `directory`, then rename them into its place.

    The folder must be absent or empty. With `replace_own` it may also be an unchanged bundle that reapipe wrote.
    """
    try:
        directory = directory.resolve()
        directory.parent.mkdir(parents=True, exist_ok=True)
        # Renaming over the working folder would strand the user's shell, and a mount point cannot be renamed over.
        in_place = directory.is_dir() and (directory.samefile(os.curdir) or os.path.ismount(directory))
        scratch = (directory if in_place else directory.parent) / f".{directory.name}.reapipe-partial"
        with _locked(directory.parent), _cleared(scratch):
            check_destination(directory, replace_own=replace_own)
            if untouched_files(directory) != files:
                for name, content in files.items():
                    _write_private(scratch / "new" / name, content)
                (_swap_entries if in_place else _swap)(directory, scratch / "new", scratch / "old")
    except OSError as error:
        advice = "Choose a folder that you can write to."
        raise file_refusal("bundle", f"Cannot write the bundle to {directory}", error, advice) from error


def check_destination(directory: Path, *, replace_own: bool) -> None:
    """Refuse a place where writing a bundle would lose something."""
    if not directory.exists() or (directory.is_dir() and all(map(is_litter, directory.iterdir()))):
        return
    if not directory.is_dir():
        cause = f"{directory} is a file."
    elif not (replace_own and (directory / RECEIPT).exists()):
        cause = f"{directory} is not empty."
    elif untouched_files(directory) is None:
        cause = f"The bundle in {directory} was changed after reapipe wrote it."
    else:
        return
    raise Refusal("bundle", "invalid_request", cause, "Nothing in it was touched. Move it, or choose another folder.")


def _swap(directory: Path, new: Path, old: Path) -> None:
    try:
        with suppress(FileNotFoundError):
            directory.rename(old)
        new.rename(directory)
    finally:
        if old.exists() and not directory.exists():
            old.rename(directory)


def _swap_entries(directory: Path, new: Path, old: Path) -> None:
    old.mkdir()
    for source, target in ((directory, old), (new, directory)):
        for entry in set(source.iterdir()) - {new.parent}:
            entry.rename(target / entry.name)


def _write_private(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    path.write_bytes(content)


@contextmanager
def _cleared(path: Path) -> Iterator[None]:
    """Remove a scratch folder afterwards, and also first, in case a killed writer left it."""
    shutil.rmtree(path, ignore_errors=True)
    try:
        yield
    finally:
        shutil.rmtree(path, ignore_errors=True)


@contextmanager
def _locked(folder: Path) -> Iterator[None]:
    """Take turns with other writers. A lock on the folder itself leaves no file, and dies with its holder."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        with suppress(OSError):  # Some network file systems lock no folders.
            fcntl.flock(descriptor, fcntl.LOCK_EX)
        yield
    finally:
        os.close(descriptor)
