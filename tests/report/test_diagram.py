from itertools import combinations
from random import Random

import pytest

from reapipe.model.program import Reference, Table
from reapipe.report.diagram import WIDTH, Diagram


def tables(references):
    return [
        Table(name, ("id",), references={f"to_{n}": Reference(target) for n, target in enumerate(targets)})
        for name, targets in references.items()
    ]


def test_a_table_stands_to_the_right_of_those_it_refers_to():
    boxes = Diagram(tables({"c": "ab", "b": "a", "a": ""})).boxes
    assert boxes["a"].x < boxes["b"].x < boxes["c"].x


@pytest.mark.parametrize("seed", range(20))
def test_no_box_hides_another_whatever_the_references(seed):
    random = Random(seed)
    names = "abcdefghijklmnopqrst"[:seed]
    references = {name: random.choices(names, k=random.choice([0, 0, 1, 3])) for name in names}
    diagram = Diagram(tables(references))
    assert len(diagram.edges) == sum(map(len, references.values()))
    for box in diagram.boxes.values():
        assert 0 < box.x < diagram.width - WIDTH
        assert 0 < box.y < diagram.height - box.height
    for one, other in combinations(diagram.boxes.values(), 2):
        assert abs(one.x - other.x) > WIDTH or one.y > other.y + other.height or other.y > one.y + one.height
