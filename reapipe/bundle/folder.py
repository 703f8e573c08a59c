"""Putting a bundle on disk, whole or not at all."""

import os
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

from reapipe.bundle.receipt import RECEIPT, untouched_files
from reapipe.refusal import Refusal


def write_bundle(files: Mapping[str, bytes], directory: Path, *, replace_own: bool) -> None:
    """Write the files beside `directory`, then rename them into its place.

    The folder must be absent or empty. With `replace_own` it may also be an unchanged bundle that reapipe wrote.
    """
    try:
        directory = directory.resolve()
        directory.parent.mkdir(parents=True, exist_ok=True)
        with _locked(directory.parent):
            check_destination(directory, replace_own=replace_own)
            if not holds(files, directory):
                _install(files, directory)
    except OSError as error:
        cause = f"Cannot write the bundle to {directory}: {error.strerror}."
        raise Refusal("bundle", "invalid_request", cause, "Choose a folder that you can write to.") from error


def check_destination(directory: Path, *, replace_own: bool) -> None:
    """Refuse a place where writing a bundle would lose something."""
    if not directory.exists() or (directory.is_dir() and not any(directory.iterdir())):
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


def holds(files: Mapping[str, bytes], directory: Path) -> bool:
    """Whether the folder is already exactly this bundle."""
    return untouched_files(directory) == files


def _install(files: Mapping[str, bytes], directory: Path) -> None:
    # Renaming over the working folder would strand the user's shell, and a mount point cannot be renamed over.
    in_place = directory.is_dir() and (directory.samefile(os.curdir) or os.path.ismount(directory))
    with _scratch((directory if in_place else directory.parent) / f".{directory.name}.reapipe-partial") as scratch:
        new, old = scratch / "new", scratch / "old"
        for name, content in files.items():
            _write_private(new / name, content)
        if in_place:
            _move_entries(directory, old, but=scratch)
            _move_entries(new, directory)
            return
        try:
            with suppress(FileNotFoundError):
                directory.rename(old)
            new.rename(directory)
        finally:
            if old.exists() and not directory.exists():
                old.rename(directory)


def _move_entries(source: Path, target: Path, but: Path | None = None) -> None:
    target.mkdir(exist_ok=True)
    for entry in sorted(entry for entry in source.iterdir() if entry != but):
        entry.rename(target / entry.name)


def _write_private(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.touch(0o600)
    path.write_bytes(content)


@contextmanager
def _scratch(path: Path) -> Iterator[Path]:
    """A folder to work in. Its name is fixed, so the next writer clears away what a killed one left."""
    shutil.rmtree(path, ignore_errors=True)
    try:
        yield path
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
