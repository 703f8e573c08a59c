"""The real applications on which tasks are measured: the examples, and the harder ones where ../shared has them."""

from functools import cache

import reapipe
from tests.support import paths
from tests.support.episodes import corpus

HARDER = ("alertmanager", "prefect", "rabbitmq", "redmine", "superset", "wordpress")
APPLICATIONS = (*paths.APPLICATIONS, *HARDER)


@cache
def application(name):
    return reapipe.load(paths.shared("harder", name, "capture.har")) if name in HARDER else corpus(name)
