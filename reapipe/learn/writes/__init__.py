"""Learn what a write does, as far as its calls show."""

from reapipe.learn.writes.effects import learn_plan
from reapipe.learn.writes.plans import Plan, Step
from reapipe.learn.writes.polling import learn_polling

__all__ = ["Plan", "Step", "learn_plan", "learn_polling"]
