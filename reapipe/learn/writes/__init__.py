"""Learn what a write does: first what its calls show, then what convention adds."""

from reapipe.learn.writes.effects import learn_plan
from reapipe.learn.writes.plans import Plan, Step
from reapipe.learn.writes.polling import learn_polling
from reapipe.learn.writes.widening import widen

__all__ = ["Plan", "Step", "learn_plan", "learn_polling", "widen"]
