"""Where the recordings that tests read are."""

from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PIPELINES = ROOT / "pipelines"
SHARED = ROOT.parent / "shared"
PUBLIC_HARS = SHARED / "public-hars"

APPLICATIONS = ("ghost", "gitea", "json-graphql-server", "mailpit", "mlflow", "n8n")
GITEA = PIPELINES / "gitea" / "capture.har.gz"

needs_shared = pytest.mark.skipif(not PUBLIC_HARS.is_dir(), reason="../shared is absent")


def capture_of(application):
    return PIPELINES / application / "capture.har.gz"


def probes_of(application):
    return sorted((PIPELINES / application).glob("probe-*.har.gz"))


def shared(*parts):
    """A path under ../shared, which is not part of the project. The test is skipped without it."""
    path = SHARED.joinpath(*parts)
    if not path.exists():
        pytest.skip(f"../shared/{'/'.join(parts)} is absent")
    return path
