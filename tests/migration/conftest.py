from functools import cache

import pytest

import reapipe
from tests.migration import library
from tests.support.builds import rebuilt_with
from tests.support.commands import invoke
from tests.support.har import write_har


@pytest.fixture(scope="session")
def build(tmp_path_factory):
    """Gives a build of the library by name: `learned`, `keyed` by names, another capture's, or a change's name."""
    project = tmp_path_factory.mktemp("library")
    (project / "pipelines").mkdir()
    write_har(project / "pipelines/library.har", *library.capture())
    others = ("Octavia Butler", "Italo Calvino", "Toni Morrison"), ("Kindred", "Marcovaldo", "Dawn", "Sula")
    write_har(project / "pipelines/other.har", *library.capture(*others))
    (project / "pipelines/builds.toml").write_text(
        """environment = [
            { name = "learned", capture = "library.har" },
            { name = "keyed", capture = "library.har", keys = { authors = "name" } },
            { name = "other", capture = "other.har" },
        ]"""
    )
    invoke("build", "-j", 1, cwd=project)

    @cache
    def load(name, *, again=False):
        """With `again`, the same model has yet another id."""
        if (project / "build" / name).exists():
            return reapipe.load(project / "build" / name)
        folder, learner = tmp_path_factory.mktemp(name), "latest" if again else "later"
        return rebuilt_with(project / "build/learned", folder, getattr(library, name), learner)

    return load
