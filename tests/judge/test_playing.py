"""Which of a capture's records the judge plays, and how it reads them."""

from reapipe.judge import judge
from tests.support.garden import LOOK, Garden, copy_of
from tests.support.har import ORIGIN, entry


def test_links_stay_as_they_are_when_a_call_to_another_host_comes_first(tmp_path):
    other = entry("POST", "http://stats.test/hit", status=204, sent={"page": "home"})
    copy = copy_of(tmp_path, [other, entry("GET", "/api/about", {"home": f"{ORIGIN}/home", "version": 3})])
    judgement = judge(copy.episode.environment)
    assert ([verdict.agrees for verdict in judgement.verdicts], judgement.unobserved) == ([True], {"no-tool": 1})


def test_a_passing_failure_is_not_held_against_the_copy(tmp_path):
    busy = entry("GET", "/api/beds", {"error": "Slow down"}, status=429)
    judgement = judge(copy_of(tmp_path, [*Garden().record(LOOK), busy]).episode.environment)
    assert [verdict.agrees for verdict in judgement.verdicts] == [True] * len(LOOK)
    assert judgement.unobserved == {"passing-failure": 1}
