"""docs/limits.md states the figures that the code enforces."""

import gzip
import re
import resource

import pytest

from reapipe import learn, limits
from reapipe.capture.limits import Limits
from reapipe.catalog import catalog, portable, results
from reapipe.engine import documents
from reapipe.learn.computed import STEPS_PER_COLUMN
from reapipe.learn.repair import STEPS as REPAIR_STEPS
from reapipe.manifest.build import MAX_TOOLS
from reapipe.model import filters, terms
from reapipe.pipeline.summary import MANY_TOOLS
from reapipe.record.exchange import MAX_BODY_BYTES
from reapipe.serve.management import MAX_TASKS
from reapipe.serve.options import Options
from tests.support.commands import reapipe
from tests.support.paths import ROOT

UNITS = {"KiB": 2**10, "MiB": 2**20, "GiB": 2**30}
ENFORCED = {
    "The file": Limits().file_bytes,
    "Its decompressed text": Limits().decompressed_bytes,
    "One entry, or one run of white space": Limits().entry_bytes,
    "Entries": Limits().entries,
    "API calls": Limits().records,
    "API bodies, together": Limits().kept_bytes,
    "One JSON body": Limits().body_bytes,
    "Nesting in a JSON body": Limits().nesting,
    "One text, form or binary request body": Limits().opaque_body_bytes,
    "One XML, CSV, NDJSON or event-stream body": Limits().body_bytes,
    "One file in a form": Limits().opaque_body_bytes,
    "Large downloads, together": Limits().download_bytes,
    "A body while recording (`--max-body-bytes`)": MAX_BODY_BYTES,
    "Tools": MAX_TOOLS,
    "Tools that every MCP client takes": MANY_TOOLS,
    "The learner's search": learn.STEPS,
    "The search for one column's formula": STEPS_PER_COLUMN,
    "Repair: all further fits of one capture": REPAIR_STEPS,
    "A request's line and headers": limits.MAX_HEADER_BYTES,
    "A request's body": limits.MAX_REQUEST_BYTES,
    "The list of tools": catalog.MAX_CATALOG_BYTES,
    "A body in a tool's result (`--max-result-bytes`)": results.MAX_RESULT_BYTES,
    "Nesting in a tool's result": portable.MAX_DEPTH,
    "A filter": filters.MAX_LENGTH,
    "Nesting in a filter": terms.MAX_DEPTH,
    "A state, as loaded and as `data/get` writes it (`--max-state-bytes`)": limits.MAX_STATE_BYTES,
    "Nesting in a state's value": documents.MAX_DEPTH,
    "A data-plane request or response": limits.max_data_plane_bytes(),
    "A batch": limits.MAX_BATCH_MESSAGES,
    "A download": limits.DOWNLOAD_SECONDS,
    "Live episodes (`--max-episodes`)": Options().max_episodes,
    "An episode's written rows and log, as JSON (`--max-episode-bytes`)": Options().max_episode_bytes,
    "An episode with no request (`--idle-seconds`)": Options().idle_seconds,
    "Tasks in one request": MAX_TASKS,
}


@pytest.mark.parametrize("what", ENFORCED)
def test_the_stated_limit_is_the_enforced_one(what):
    page = (ROOT / "docs/limits.md").read_text("utf-8")
    ((number, unit),) = re.findall(rf"^\| {re.escape(what)} \| ([\d,]+) ?(\w*) \|", page, re.MULTILINE)
    assert int(number.replace(",", "")) * UNITS.get(unit, 1) == ENFORCED[what]


@pytest.mark.parametrize(("opening", "filling"), [(b"", b" "), (b'{"comment":"', b"a")], ids=["space", "string"])
def test_a_small_file_that_inflates_to_gigabytes_is_refused_under_a_cap_on_memory_and_time(tmp_path, opening, filling):
    def capped():
        resource.setrlimit(resource.RLIMIT_AS, (2**30, 2**30))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    members = gzip.compress(b'{"log":{"entries":[' + opening) + gzip.compress(filling * 2**20) * 5000
    (tmp_path / "huge.har").write_bytes(members)
    refusal = reapipe("build", "huge.har", cwd=tmp_path, status=1, preexec_fn=capped).stderr
    assert "inspect: resource_constraint: huge.har has an entry larger than the limit" in refusal
