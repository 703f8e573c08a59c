"""Every tool passes the types of the OpenAI, Anthropic and Gemini SDKs, which run in a virtualenv of their own."""

import json
from pathlib import Path

import pytest

import reapipe
from tests.openapi.library import BOOK, Library, document
from tests.support.episodes import corpus, nib_task, shop
from tests.support.exams import programs_of
from tests.support.paths import APPLICATIONS, shared
from tests.support.processes import run

pytestmark = pytest.mark.integration


@pytest.fixture
def check(tmp_path):
    python, program = (
        programs_of("PROVIDERS_VENV") / "python",
        Path(__file__).with_name("programs") / "provider_types.py",
    )

    def check(*holders):
        exported = [
            {"openai": one.openai_tools(), "anthropic": one.anthropic_tools(), "gemini": one.gemini_tools()}
            for one in holders
        ]
        (tmp_path / "tools.json").write_text(json.dumps(exported))
        assert int(run(python, program, tmp_path / "tools.json")) == sum(len(one.tools) for one in holders) > 0

    return check


def test_the_example_applications_and_submit_answer(check):
    check(*map(corpus, APPLICATIONS), shop().start(task=nib_task()))


@pytest.mark.parametrize("group", ["dialects", "harder"])
def test_the_other_recordings(check, group):
    check(*map(reapipe.load, shared(group).glob("*/capture.har")))


def test_what_a_document_declares(check, tmp_path):
    awkward = {
        "stars": {"type": "integer", "enum": [1, 2, 3]},
        "shelf": {"type": "string", "enum": ["top", None], "nullable": True},
        "notes": {"type": "array"},
    }
    check(Library(tmp_path, document(BOOK | {"properties": BOOK["properties"] | awkward})).load())
