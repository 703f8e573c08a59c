"""moto and boto3, which name each operation in `X-Amz-Target`."""

import subprocess

import pytest

from tests.applications.application import Application
from tests.wire.real.scripted_clients import HERE, installed, steps_of_both

pytestmark = pytest.mark.integration


def client():
    return [installed("aws/bin/python"), HERE / "aws_client.py"]


class Moto(Application):
    program, health, persists = "env", "/moto-api/data.json", False

    def command(self):
        return [installed("aws/bin/moto_server"), "--host", "127.0.0.1", "--port", self.port]

    def seed(self, api):
        subprocess.run([*client(), "seed", self.url], check=True, capture_output=True)


def test_the_client_cannot_tell_the_copy_from_the_server(tmp_path):
    with Moto(tmp_path) as server:
        real, copied = steps_of_both(server, client(), tmp_path)
    assert len(real) == 8 and copied == real
