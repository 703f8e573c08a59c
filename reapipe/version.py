"""The version of the installed reapipe."""

from functools import cache


@cache
def installed_version() -> str:
    from importlib import metadata

    try:
        return metadata.version("reapipe")
    except metadata.PackageNotFoundError:
        return "unknown"
