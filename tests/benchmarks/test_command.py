from click.testing import CliRunner

from tests.benchmarks import __main__ as command
from tests.benchmarks.figures import Figure


def test_a_missed_bar_is_marked_and_fails_the_command(monkeypatch):
    figures = [Figure("Rate", "calls/s", 3000, 1000, "a peer", at_least=2), Figure("Time", "s", 4, 1, "a peer", 3)]
    monkeypatch.setattr(command, "BENCHMARKS", {"read": lambda: figures[:1], "build": lambda: figures[1:]})
    met, missed = (CliRunner(env={"XDG_CACHE_HOME": None}).invoke(command.main, names) for names in (["read"], []))
    assert (met.exit_code, missed.exit_code) == (0, 1)
    assert met.stdout.endswith("| `read` | Rate | 3,000 calls/s | 1,000 calls/s, a peer | 3.00 | at least 2 |\n")
    assert missed.stdout.endswith("| 4.00 | at most 3: **missed** |\n")
