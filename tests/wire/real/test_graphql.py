"""PostGraphile and Apollo Client, with batches, connections and documents that were never recorded."""

import pytest

from tests.applications.application import Application
from tests.wire.real.scripted_clients import beside_node_modules, steps_of_both

pytestmark = pytest.mark.integration


class PostGraphile(Application):
    program, persists = "node", False

    def command(self):
        return [beside_node_modules(self.folder, "postgraphile-server.mjs"), self.port]


def test_the_client_cannot_tell_the_copy_from_the_server(tmp_path):
    with PostGraphile(tmp_path) as server:
        client = [server.executable, beside_node_modules(tmp_path, "apollo-client.mjs")]
        real, copied = steps_of_both(server, client, tmp_path)
    assert len(real) == 7 and copied == real
