"""Installed as `reapipe_verifiers`, because verifiers finds a taskset by the name of a top-level module."""

from reapipe.training.adapters.verifiers.taskset import ReapipeTaskset

__all__ = ["ReapipeTaskset"]
