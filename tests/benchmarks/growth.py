"""What ten times the input costs a build."""

from tests.benchmarks import shapes
from tests.benchmarks.figures import Figure
from tests.benchmarks.workbench import cold_build, new_folder
from tests.support.har import write_har

SIZES = {
    shapes.tables: 25,
    shapes.columns: 99,
    shapes.rows: 3500,
    shapes.writes: 320,
    shapes.rereads: 45_000,
    shapes.nested: 400,
    shapes.polls: 1500,
    shapes.feed: 500,
    shapes.settings: 6000,
    shapes.keyed: 3000,
    shapes.series: 800,
    shapes.signed: 800,
    shapes.repeats: 1,
}
"""The smaller size of each shape."""


def growth():
    start_up = min(_cost(shapes.polls, 1).seconds for _ in range(3))
    costs = {shape.__name__: (_cost(shape, 10 * size), _cost(shape, size)) for shape, size in SIZES.items()}
    for name, (large, small) in costs.items():
        yield Figure(f"Ten times the `{name}`, CPU", "s", large.seconds, small.seconds, "a tenth", at_most=12)
    name, (large, small) = max(costs.items(), key=lambda item: item[1][0].mib / item[1][1].mib)
    yield Figure(f"The memory that grows most: `{name}`", "MiB", large.mib, small.mib, "a tenth", at_most=12)
    name, (_, small) = min(costs.items(), key=lambda item: item[1][1].seconds)
    yield Figure(f"The shortest of those builds: `{name}`", "s", small.seconds, start_up, "one call", at_least=3)


def _cost(shape, size):
    return cold_build(write_har(new_folder() / "shape.har", *shape(size)))[0]
