"""Each mockup has habits that real applications have, and its copy must agree on every step of its probe."""

import pytest

from tests.learn.habits.browsing import Browsing
from tests.learn.habits.chosen_members import ChosenMembers
from tests.learn.habits.defaults import Defaults
from tests.learn.habits.event_log import EventLog
from tests.learn.habits.flat_list import FlatList
from tests.learn.habits.global_ids import GlobalIds
from tests.learn.habits.hidden_groups import HiddenGroups
from tests.learn.habits.json_tree import JsonTree
from tests.learn.habits.key_tree import KeyTree
from tests.learn.habits.link_rows import LinkRows
from tests.learn.habits.one_route import OneRoute
from tests.learn.habits.points import Points
from tests.learn.habits.tree_views import TreeViews
from tests.learn.habits.worked_out import WorkedOut
from tests.support.mockups import misses

MOCKUPS = [
    Browsing,
    ChosenMembers,
    Defaults,
    EventLog,
    FlatList,
    GlobalIds,
    HiddenGroups,
    JsonTree,
    KeyTree,
    LinkRows,
    OneRoute,
    Points,
    TreeViews,
    WorkedOut,
]


@pytest.mark.parametrize("mockup", MOCKUPS)
def test_a_copy_has_the_habit(mockup, tmp_path):
    assert misses(mockup, tmp_path) == []
