"""`doit list` shows reapipe's tasks, and `doit build` builds all that pipelines/*.toml declare."""

from reapipe.pipeline.tasks import load

DOIT_CONFIG, task_reapipe = load()
