"""MLflow on SQLite, with 6 experiments besides Default, 12 runs, 6 registered models and 7 versions."""

from tests.applications.application import Application

API = "/api/2.0/mlflow"
FIRST_START, HOUR = 1_767_258_000_000, 3_600_000
EXPERIMENTS = {  # a description and a team
    "churn-prediction": ("Who will cancel next month", "growth"),
    "churn-survey": ("Reasons given for leaving", "growth"),
    "demand-forecast": ("Orders by day and depot", "supply"),
    "demand-holidays": ("Orders around public holidays", "supply"),
    "fraud-detection": ("Card payments that look wrong", "risk"),
    "review-sentiment": ("The tone of product reviews", "support"),
}
RUNS = {  # an experiment, a depth, an accuracy and a status
    "forest-small": ("churn-prediction", 4, 0.81, "FINISHED"),
    "forest-large": ("churn-prediction", 12, 0.88, "FINISHED"),
    "boost-quick": ("churn-prediction", 3, 0.84, "FINISHED"),
    "boost-tuned": ("churn-prediction", 6, 0.91, "FINISHED"),
    "tree-single": ("churn-prediction", 9, 0.62, "FAILED"),
    "weekly-naive": ("demand-forecast", 2, 0.71, "FINISHED"),
    "weekly-seasonal": ("demand-forecast", 5, 0.86, "FINISHED"),
    "daily-naive": ("demand-forecast", 7, 0.66, "FAILED"),
    "daily-seasonal": ("demand-forecast", 8, 0.89, "FINISHED"),
    "isolation-wide": ("fraud-detection", 10, 0.93, "FINISHED"),
    "isolation-deep": ("fraud-detection", 16, 0.95, "FINISHED"),
    "word-counts": ("review-sentiment", 1, 0.77, "KILLED"),
}
MODELS = {  # a description, a team, and the runs that its versions come from
    "churn-classifier": ("Scores each subscriber", "growth", ["forest-large", "boost-tuned"]),
    "churn-explainer": ("Names the likely reason", "growth", []),
    "demand-daily": ("Plans tomorrow's vans", "supply", ["daily-seasonal"]),
    "demand-weekly": ("Plans next week's stock", "supply", ["weekly-naive", "weekly-seasonal"]),
    "fraud-screen": ("Holds doubtful payments", "risk", ["isolation-deep"]),
    "review-tagger": ("Sorts reviews by tone", "support", ["word-counts"]),
}


def pairs(values):
    return [{"key": key, "value": value} for key, value in values.items()]


class MLflow(Application):
    program = "mlflow"
    install = "python -m venv $TOOLS/mlflow && $TOOLS/mlflow/bin/pip install mlflow==3.18.2"
    usual_port = 5000
    health = "/health"
    api_paths = ("/api/", "/ajax-api/", "/graphql")

    def command(self):
        return [
            *("server", "--host", "127.0.0.1", "--port", self.port, "--workers", 1),
            *("--backend-store-uri", f"sqlite:///{self.data / 'mlflow.db'}"),
            *("--artifacts-destination", self.data / "artifacts"),
        ]

    def environment(self):
        return super().environment() | {
            "MLFLOW_DISABLE_TELEMETRY": "true",
            "MLFLOW_SERVER_ENABLE_JOB_EXECUTION": "false",
            "MLFLOW_ENABLE_AI_GATEWAY": "false",
        }

    def seed(self, api):
        experiments, runs = {}, {}
        for name, (description, team) in EXPERIMENTS.items():
            tags = {"team": team, "mlflow.note.content": description}
            tags["mlflow.experimentKind"] = "custom_model_development"
            answer = api.post(f"{API}/experiments/create", {"name": name, "tags": pairs(tags)})
            experiments[name] = answer["experiment_id"]
        for number, (name, (experiment, depth, accuracy, status)) in enumerate(RUNS.items()):
            start = FIRST_START + number * HOUR
            run = {"experiment_id": experiments[experiment], "run_name": name, "start_time": start, "user_id": "mara"}
            run["tags"] = pairs({"family": name.split("-")[0]})
            runs[name] = api.post(f"{API}/runs/create", run)["run"]["info"]
            target = {"run_id": runs[name]["run_id"]}
            metric = {"key": "accuracy", "value": accuracy, "timestamp": start, "step": 0}
            api.post(f"{API}/runs/log-batch", target | {"params": pairs({"depth": str(depth)}), "metrics": [metric]})
            api.post(f"{API}/runs/update", target | {"status": status, "end_time": start + depth * 60_000})
        for name, (description, team, sources) in MODELS.items():
            model = {"name": name, "description": description, "tags": pairs({"team": team})}
            api.post(f"{API}/registered-models/create", model)
            for source in sources:
                version = {"name": name, "run_id": runs[source]["run_id"], "description": f"From {source}"}
                api.post(f"{API}/model-versions/create", version | {"source": f"{runs[source]['artifact_uri']}/model"})
