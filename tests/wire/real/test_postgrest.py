"""Drive the copy of a PostgREST API with PostgREST's Python client.

The recording is made up, and the expected results follow PostgREST's documentation: neither Debian nor conda-forge
packages the server.
"""

import json
import os
from pathlib import Path

import pytest

from tests.support.commands import reapipe
from tests.support.har import write_har
from tests.support.needs import need
from tests.support.postgrest import ROOT, ROUTES, calls, route
from tests.support.processes import run
from tests.support.serving import serving

pytestmark = pytest.mark.integration

PYTHON = Path(os.environ.get("TOOLS", "~/.cache/reapipe-ci")).expanduser() / "postgrest-client/bin/python"
SCRIPT = """
import json, sys
from postgrest import APIError, SyncPostgrestClient

def outcome(request):
    try:
        answer = request.execute()
    except APIError as error:
        return error.code
    return answer and (answer.data if answer.count is None else [answer.data, answer.count])

table = SyncPostgrestClient(sys.argv[1]).from_
print(json.dumps([outcome(eval(step)) for step in sys.argv[2:]]))
"""
STEPS = {
    "select('id').in_('name', ['Dream, The', 'Quietus']).order('grade', desc=True)": [{"id": 4}, {"id": 3}],
    "select('id').or_('grade.lt.5,name.ilike.%dogs').not_.is_('note', 'null')": [{"id": 1}],
    "select('id', count='exact').order('id').range(3, 9)": [[{"id": 4}, {"id": 5}], 5],
    "select('*', count='exact', head=True).eq('bolted', True)": [[], 2],
    "select('*').eq('id', 2).single()": ROUTES[1],
    "select('*').eq('crag_id', 2).single()": "PGRST116",
    "select('*').eq('id', 77).maybe_single()": None,
    "select('name, crag:crags(rock)').eq('id', 3)": [{"name": "Dream, The", "crag": {"rock": "quartz"}}],
    "insert([dict(name='Bat', grade=13, crag_id=2), dict(name='Owl', grade=1, crag_id=3)])": [
        route(6, "Bat", 13, 2),
        route(7, "Owl", 1, 3),
    ],
    "insert(dict(grade=2, crag_id=1))": "23502",
    "update(dict(note='new')).gt('id', 6)": [route(7, "Owl", 1, 3, note="new")],
    "upsert(dict(id=6, name='Bat', grade=12))": [route(6, "Bat", 12, 2)],
    "delete().eq('crag_id', 3)": [ROUTES[2], route(7, "Owl", 1, 3, note="new")],
    "select('id').order('id')": [{"id": key} for key in (1, 2, 4, 5, 6)],
}


def test_the_client_reads_and_writes_the_copy(tmp_path):
    need(PYTHON.exists(), "PostgREST's client is missing: see .ci/install.d/dialect-servers.sh")
    write_har(tmp_path / "club.har", *calls())
    reapipe("build", "club.har", "bundle", cwd=tmp_path)
    with serving(tmp_path / "bundle", "--http") as copy:
        printed = run(
            PYTHON, "-W", "ignore", "-c", SCRIPT, copy.url + ROOT, *(f"table('routes').{one}" for one in STEPS)
        )
    assert dict(zip(STEPS, json.loads(printed), strict=True)) == STEPS
