"""`explore` and `verify` against real applications."""

import pytest

from tests.applications.live import NAMES, recorded
from tests.explore.measuring import HEADING, ask, line, measure, removed

pytestmark = [pytest.mark.integration, pytest.mark.live]


def test_exploring_closes_the_gaps_of_casual_captures_and_verify_tells_the_probes_score(tmp_path):
    found = {name: measure(name, tmp_path / name) for name in NAMES}
    print(HEADING, *(line(*pair) for pair in found.items()), sep="\n")

    measures = found.values()
    assert removed(measures, "explored") >= 50
    assert removed(measures, "explored") >= removed(measures, "at_random") + 10
    assert not {name for name, one in found.items() if one.explored.false_successes}
    assert not {name for name, one in found.items() if abs(one.verified_casual - one.casual.agreement) > 10}
    assert not {name for name, one in found.items() if abs(one.verified_explored - one.explored.agreement) > 10}


@pytest.mark.parametrize("name", NAMES)
def test_the_rows_that_were_there_are_left_as_they_were(name, tmp_path):
    with recorded(name, tmp_path) as live:
        before = live.rows()

        for command in ("verify", "explore"):
            ask(live, command, "--calls", 120)
        assert len(live.requests()) > 150
        assert not [request for request in live.requests() if request.is_write]
        assert live.rows() == before

        for command in ("verify", "explore"):
            assert not ask(live, command, "--allow-writes")["leftovers"]
        assert sum(request.is_write for request in live.requests()) > 100
        assert not live.changes(before)
        assert {table: rows.keys() for table, rows in live.rows().items()} == {
            table: rows.keys() for table, rows in before.items()
        }
