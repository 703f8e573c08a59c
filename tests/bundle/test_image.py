"""The Dockerfile's steps, carried out in a fresh virtualenv."""

import pytest
from packaging.utils import canonicalize_name

from reapipe.bundle import verifier_plan
from reapipe.episodes.loading import load_bundle
from tests.support.ports import free_port
from tests.support.processes import call_tool, listening, run

pytestmark = pytest.mark.integration


def test_the_image_serves_what_the_verifier_expects_under_the_gateways_host_name(gitea_image, gitea_bundle):
    expected, port = verifier_plan(load_bundle(gitea_bundle)).call, free_port()
    with listening(gitea_image.command, port, cwd=gitea_image.root, env=gitea_image.env | {"MCP_PORT": port}) as base:
        assert call_tool(base, expected.tool, headers={"Host": "gitea:18765"})["status"] == expected.status


def test_the_image_holds_exactly_the_pinned_packages(gitea_image, gitea_bundle):
    def pins(text):
        return {canonicalize_name(line) for line in text.splitlines() if "==" in line}

    assert pins(run(gitea_image.programs / "pip", "freeze")) == pins(
        (gitea_bundle / "envs/gitea/requirements.txt").read_text()
    )


def test_the_image_is_not_root_and_has_a_folder_for_seeds(gitea_image):
    assert gitea_image.user in gitea_image.users
    assert (gitea_image.root / "data").is_dir()
