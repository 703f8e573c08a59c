"""moto and boto3, in the AWS query protocol, whose answers and errors are XML."""

import subprocess

import pytest

from tests.wire.real import test_aws
from tests.wire.real.scripted_clients import HERE, installed, steps_of_both

pytestmark = pytest.mark.integration


def client():
    return [installed("aws/bin/python"), HERE / "aws_query_client.py"]


class Iam(test_aws.Moto):
    def seed(self, api):
        subprocess.run([*client(), "seed", self.url], check=True, capture_output=True)


def test_the_client_cannot_tell_the_copy_from_the_server(tmp_path):
    with Iam(tmp_path) as server:
        real, copied = steps_of_both(server, client(), tmp_path)
    assert len(real) == 14 and copied == real
