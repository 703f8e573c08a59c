"""Dagster on SQLite, with 4 jobs, 4 schedules, 3 sensors, 4 assets, 4 pools and 10 finished runs.

No daemon runs, so after the seed schedules never fire and a run that is launched stays in the queue.
"""

import json
import time

from tests.applications.application import listens
from tests.applications.operations import GraphApplication

SETTINGS = """\
telemetry: {enabled: false}
nux: {enabled: false}
run_coordinator: {module: dagster.core.run_coordinator, class: COORDINATOR}
"""
DEFINITIONS = """\
import dagster as dg


def make_job(name, description):
    @dg.op(name=f"{name}_step")
    def step(context):
        if context.run.tags.get("weather") == "storm":
            raise dg.Failure("Called off")

    @dg.job(name=name, description=description, executor_def=dg.in_process_executor)
    def job():
        step()

    return job


def make_sensor(name, job):
    return dg.sensor(name=name, job=job)(lambda: dg.SkipReason("Nothing new"))


def make_asset(name, *deps):
    return dg.asset(name=name, deps=deps, group_name="harvest", description=f"The table of {name}")(lambda: None)


JOBS = {
    name: make_job(name, description)
    for name, description in {
        "count_crates": "Count what is in the cold room",
        "plan_routes": "Plan tomorrow's rounds",
        "send_invoices": "Bill last week's orders",
        "water_trees": "Open the valves",
    }.items()
}
SCHEDULES = {"nightly_count": "0 2 * * *", "evening_routes": "0 18 * * *", "weekly_invoices": "0 9 * * 1"}
SCHEDULES |= {"dawn_watering": "30 5 * * *"}
SENSORS = {"new_delivery": "count_crates", "road_closed": "plan_routes", "dry_soil": "water_trees"}
defs = dg.Definitions(
    jobs=list(JOBS.values()),
    schedules=[
        dg.ScheduleDefinition(name=name, cron_schedule=cron, job=job)
        for (name, cron), job in zip(SCHEDULES.items(), JOBS.values())
    ],
    sensors=[make_sensor(name, JOBS[job]) for name, job in SENSORS.items()],
    assets=[make_asset("trees"), make_asset("picks", "trees"), make_asset("crates", "picks"), make_asset("prices")],
)
"""
RUNS = [  # a job, and the tags that it is launched with
    ("count_crates", {"team": "depot"}),
    ("plan_routes", {"team": "depot"}),
    ("water_trees", {"team": "field", "weather": "storm"}),
    ("send_invoices", {"team": "office"}),
    ("count_crates", {"team": "office"}),
    ("water_trees", {"team": "field"}),
    ("plan_routes", {"team": "depot", "weather": "storm"}),
    ("count_crates", {"team": "depot"}),
    ("send_invoices", {"team": "office", "weather": "storm"}),
    ("water_trees", {"team": "field"}),
]
POOLS = {"cold_room": 2, "printer": 1, "pump": 3, "scales": 4}
REPOSITORY = {"repositoryName": "__repository__", "repositoryLocationName": "orchard"}
LAUNCH = "mutation ($run: ExecutionParams!) { launchRun(executionParams: $run) { __typename } }"
NEW_POOL = "mutation ($name: String!, $limit: Int!) { setConcurrencyLimit(concurrencyKey: $name, limit: $limit) }"
UNFINISHED = "{ runsOrError(filter: {statuses: [NOT_STARTED, STARTING, STARTED]}) { ... on Runs { count } } }"


class Dagster(GraphApplication):
    program = "dagster-webserver"
    install = "python -m venv $TOOLS/dagster && $TOOLS/dagster/bin/pip install dagster-webserver==1.13.33"
    usual_port = 3000
    health = "/server_info"
    route = "/graphql?op={}"

    def prepare(self):
        (self.folder / "orchard.py").write_text(DEFINITIONS)
        server = {"host": "127.0.0.1", "port": self.port + 1, "location_name": "orchard"}
        (self.folder / "workspace.yaml").write_text(json.dumps({"load_from": [{"grpc_server": server}]}))

    def start_services(self):
        coordinator = "QueuedRunCoordinator" if self.seeded.exists() else "DefaultRunCoordinator"
        (self.data / "dagster.yaml").write_text(SETTINGS.replace("COORDINATOR", coordinator))
        code = ["api", "grpc", "--host", "127.0.0.1", "--port", self.port + 1, "--module-name", "orchard"]
        self.launch([self.find("dagster"), *code], lambda: listens(self.port + 1))

    def command(self):
        return ["--port", self.port, "--workspace", "workspace.yaml"]

    def environment(self):
        return super().environment() | {"DAGSTER_HOME": str(self.data), "PYTHONHASHSEED": "0"}

    def seed(self, api):
        for name, limit in POOLS.items():
            api.post("/graphql", {"query": NEW_POOL, "variables": {"name": name, "limit": limit}})
        for job, tags in RUNS:
            metadata = {"tags": [{"key": key, "value": value} for key, value in tags.items()]}
            run = {"selector": REPOSITORY | {"jobName": job}, "executionMetadata": metadata}
            answer = api.post("/graphql", {"query": LAUNCH, "variables": {"run": run}})
            assert answer["data"]["launchRun"]["__typename"] == "LaunchRunSuccess", answer
        while api.post("/graphql", {"query": UNFINISHED})["data"]["runsOrError"]["count"]:
            time.sleep(1)
