import pytest

from reapipe.model.clocks import read_clock, write_clock

NEW_YEAR = 1_767_225_600


@pytest.mark.parametrize(
    ("spelt", "seconds", "resolution"),
    [
        ("2026-01-01T00:00:00Z", NEW_YEAR, 1),
        ("2026-01-01T00:00:00.250Z", NEW_YEAR + 0.25, 0.001),
        ("2026-01-01T00:00:00.500000000Z", NEW_YEAR + 0.5, 0.001),
        ("2026-01-01T05:30:00+05:30", NEW_YEAR, 1),
        ("2025-12-31 19:00:00 -0500", NEW_YEAR, 1),
        ("2026-01-01 00:00:00 UTC", NEW_YEAR, 1),
        ("2026-01-01", NEW_YEAR, 86400),
        ("Thu, 01 Jan 2026 00:00:00 GMT", NEW_YEAR, 1),
        (NEW_YEAR, NEW_YEAR, 1),
        (NEW_YEAR + 0.5, NEW_YEAR + 0.5, 0.001),
        (NEW_YEAR * 1000 + 250, NEW_YEAR + 0.25, 0.001),
        (str(NEW_YEAR * 10**6), NEW_YEAR, 0.001),
    ],
)
def test_a_clock_is_written_as_it_was_read(spelt, seconds, resolution):
    clock = read_clock(spelt)
    assert (clock.seconds, clock.resolution) == (seconds, resolution)
    assert repr(write_clock(*clock)) == repr(spelt)


@pytest.mark.parametrize(
    "value", [None, True, 42, 5e9, "", "2026-02-30", "2026-01-01T25:00", "next Tuesday", [NEW_YEAR]]
)
def test_other_values_are_no_clocks(value):
    assert read_clock(value) is None
