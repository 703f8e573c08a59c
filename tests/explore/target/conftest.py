import itertools
import time
from contextlib import ExitStack
from types import SimpleNamespace

import pytest

from reapipe.explore.target import Access, Secret, open_target, pace
from reapipe.pipeline.sources import resolve
from tests.support.commands import shop_calls
from tests.support.har import ORIGIN, write_har
from tests.support.live_target import application


@pytest.fixture
def app():
    with application() as running:
        yield running


@pytest.fixture
def waits(monkeypatch):
    """The waits that a target asks for. They take no time, and its clock stands still between them."""
    asked = []
    clock = SimpleNamespace(monotonic=lambda: 1 + sum(asked), sleep=asked.append, time=time.time)
    monkeypatch.setattr(pace, "time", clock)
    return asked


@pytest.fixture
def connect(app, tmp_path, waits):
    """Opens `app` as the target of a capture: a HAR, a bundle or some entries, and by default a small shop."""
    numbers = itertools.count()

    def opened(*entries, source=None, path="", url=None, headers=None, parameters=None, out=None, **options):
        source = source or write_har(tmp_path / f"capture-{next(numbers)}.har", *(entries or shop_calls(ORIGIN)))
        secrets = ({name: Secret(value) for name, value in (given or {}).items()} for given in (headers, parameters))
        force = options.pop("force", False)
        access = Access(url or app.url + path, options.pop("calls", 100), options.pop("rate", 1e9), *secrets, **options)
        served = resolve(source)
        target = stack.enter_context(
            open_target(access, served, stage="verify", out=out, force=force, sources=[source])
        )
        target.interrupted.wait = lambda seconds: target.interrupted.is_set() or waits.append(seconds)
        target.source = source
        return target

    with ExitStack() as stack:
        yield opened
