"""Probes are fair only if each starts from the very state that the capture did."""

import pytest

from tests.applications.gitea import Gitea
from tests.applications.jupyter import Jupyter
from tests.applications.kinto import Kinto
from tests.applications.mailpit import Mailpit
from tests.applications.meilisearch import Meilisearch

pytestmark = [pytest.mark.integration, pytest.mark.live]


@pytest.mark.parametrize(
    ("kind", "listing", "doomed"),
    [
        (Gitea, "/api/v1/repos/mara/storefront/issues", "/api/v1/repos/mara/storefront/issues/2"),
        (Jupyter, "/api/contents/notes", "/api/contents/notes/monday.md"),
        (Kinto, "/v1/buckets", "/v1/buckets/archive"),
        (Mailpit, "/api/v1/messages", "/api/v1/messages"),
        (Meilisearch, "/indexes", "/indexes/stores"),
    ],
)
def test_restoring_brings_back_the_same_ids_and_clocks(tmp_path, kind, listing, doomed):
    with kind(tmp_path) as application:
        seeded = application.api.get(listing)
        application.api.delete(doomed)
        assert application.api.get(listing) != seeded
        application.restore()
        assert application.api.get(listing) == seeded
