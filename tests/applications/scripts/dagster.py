"""Dagster: runs, schedules, sensors and pools. The capture is clicked."""

import re

from tests.applications.dagster import REPOSITORY, Dagster
from tests.applications.visitor import Visitor

APPLICATION = Dagster


class Operator(Visitor):
    @property
    def dialog(self):
        return self.page.get_by_role("dialog").last

    def section(self, name):
        self.click(self.page.get_by_role("link", name=name).first)

    def confirm(self, *names):
        for name in names:
            self.press(name, self.dialog)

    def runs(self):
        self.section("Runs")
        self.press(re.compile("^refresh$"))

    def open_run(self, position):
        self.runs()
        self.click(self.page.get_by_role("link", name=re.compile("^run [0-9a-f]{8}")).nth(position))

    def act(self, position, action):
        self.runs()
        self.click(self.page.get_by_role("button", name="expand_more", exact=True).nth(position))
        self.choose("menuitem", action)

    def launch(self, job, team):
        self.section("Jobs")
        self.choose("link", job)
        self.choose("tab", "Launchpad")
        self.press("Edit tags")
        self.fill("Tag Key", "team")
        self.fill("Tag Value", team)
        self.confirm("Apply")
        self.press("Launch Run")
        self.page.wait_for_url("**/runs/*")
        self.rest()

    def automation(self, name):
        self.section("Automation")
        self.choose("link", name)

    def switch(self):
        self.page.get_by_role("checkbox").last.dispatch_event("click")  # it lies under its picture
        self.rest()

    def pools(self):
        self.section("Deployment")
        self.choose("tab", "Concurrency")


def look_around(operator):
    operator.go("/runs")
    for tab in ("Failed", "All"):
        operator.choose("tab", tab)
    for job in ("plan_routes", "count_crates"):
        operator.runs()
        operator.press("Filter")
        operator.choose("menuitem", "Job")
        operator.choose("menuitem", job)
        operator.go("/runs")
    for position in (0, 1, 5):
        operator.open_run(position)
    for name in ("Jobs", "Catalog", "Automation"):
        operator.section(name)


def manage_runs(operator):
    operator.launch("count_crates", "shop")
    operator.launch("water_trees", "garden")
    for position in (3, 6):
        operator.act(position, re.compile("Re-execute$"))
    operator.runs()
    operator.choose("tab", "Queued")
    for position in (0, 3):
        operator.act(position, "Terminate")
        operator.confirm("Terminate", "Done")
    operator.open_run(0)
    gone = operator.page.url.removeprefix(operator.url)
    for position in (0, 8):
        operator.act(position, "Delete")
        operator.confirm("Yes, delete", "Done")
    operator.go(gone)
    operator.runs()


def manage_automation(operator):
    for name in ("nightly_count", "dawn_watering", "nightly_count"):
        operator.automation(name)
        operator.switch()
    for name, cursor in (("dry_soil", "plot-4"), ("new_delivery", "van-2")):
        operator.automation(name)
        operator.switch()
        operator.press("Edit")
        operator.dialog.get_by_role("textbox").fill(cursor)
        operator.confirm("Set cursor value")
    operator.automation("dry_soil")
    operator.switch()
    operator.section("Automation")
    for path in ("schedules/nightly", "sensors/wet_soil"):  # mistyped
        operator.go(f"/locations/orchard/{path}")


def manage_pools(operator):
    for name, limit in (("vans", 3), ("ladders", 6)):
        operator.pools()
        operator.press("Add pool limit")
        operator.fill("Pool", name)
        operator.fill("0 - 1000", str(limit))
        operator.confirm("Add limit")
    for name, limit in (("vans", 5), ("printer", 2)):
        operator.pools()
        operator.choose("link", name)
        operator.press("Edit limit")
        operator.fill("0 - 1000", str(limit))
        operator.confirm("Update limit")
    for name in ("ladders", "printer"):
        operator.pools()
        operator.choose("link", name)
        operator.click(operator.page.get_by_role("button", name="expand_more", exact=True).first)
        operator.choose("menuitem", "Delete")
        operator.confirm("Delete limit")
    operator.pools()


def browse(page, url):
    operator = Operator(page, url)
    page.set_default_timeout(300_000)
    look_around(operator)
    manage_runs(operator)
    manage_automation(operator)
    manage_pools(operator)


FROM_UI = {"key": "dagster/from_ui", "value": "true"}
NO_RUN = "7c1d52e0-94ab-4f36-8d27-e05b3a6c91f{}"


def runs(api, limit=30, **conditions):
    """The ids of runs, newest first."""
    feed = api.ask("RunsFeedRootQuery", filter=conditions, view="ROOTS", limit=limit)
    return [run["id"] for run in feed["runsFeedOrError"]["results"]]


def count(api):
    busy = {"statuses": ["STARTED", "STARTING", "SUSPENDED", "CANCELING"]}
    api.ask("RunFeedTabsCountQuery", queuedFilter={"statuses": ["QUEUED"]}, inProgressFilter=busy, view="RUNS")


def show(api, run):
    api.ask("RunRootQuery", runId=run)


def launch(api, job, team):
    selector = REPOSITORY | {"pipelineName": job, "assetSelection": [], "assetCheckSelection": []}
    tags = [{"key": "dagster/solid_selection", "value": "*"}, {"key": "team", "value": team}, FROM_UI]
    run = {"runConfigData": "{}", "selector": selector, "mode": "default", "executionMetadata": {"tags": tags}}
    return api.ask("LaunchPipelineExecution", executionParams=run)["launchPipelineExecution"]["run"]["id"]


def repeat(api, run):
    again = {"parentRunId": run, "strategy": "ALL_STEPS", "extraTags": [FROM_UI]}
    return api.ask("LaunchPipelineReexecution", reexecutionParams=again)["launchPipelineReexecution"]["run"]["id"]


def terminate(api, run):
    api.ask("Terminate", runIds=[run], terminatePolicy="SAFE_TERMINATE")


def schedule(api, name, operation="ScheduleRootQuery"):
    return api.ask(operation, scheduleSelector=REPOSITORY | {"scheduleName": name})


def sensor(api, name, operation="SensorRootQuery", **variables):
    return api.ask(operation, sensorSelector=REPOSITORY | {"sensorName": name}, **variables)


def job(api, name):
    api.ask("SingleJobQuery", selector=REPOSITORY | {"pipelineName": name})


def set_pool(api, name, limit):
    api.ask("SetConcurrencyLimit", concurrencyKey=name, limit=limit)


def reads(api):
    newest = runs(api)
    for position in (2, 3, 7, 9):
        show(api, newest[position])
    api.ask("RunGroupPanelQuery", runId=newest[3])
    api.ask("PipelineEnvironmentQuery", runId=newest[6])
    for name in ("water_trees", "send_invoices"):
        runs(api, pipelineName=name)
        job(api, name)
    runs(api, statuses=["SUCCESS"])
    runs(api, statuses=["FAILURE", "CANCELED"], pipelineName="plan_routes")
    runs(api, limit=4)
    count(api)
    for name in ("evening_routes", "weekly_invoices"):
        schedule(api, name)
    api.ask("SingleScheduleQuery", selector=REPOSITORY | {"scheduleName": "weekly_invoices"})
    sensor(api, "road_closed")
    api.ask("SingleSensorQuery", selector=REPOSITORY | {"sensorName": "road_closed"})
    api.ask("InstanceConcurrencyLimitsQuery")
    for name in ("pump", "cold_room"):
        api.ask("PoolDetailsQuery", pool=name)
    api.ask("SingleConcurrencyKeyQuery", concurrencyKey="scales")


def writes(api):
    seeded = runs(api)
    made = launch(api, "count_crates", "night shift")
    show(api, made)
    count(api)
    terminate(api, made)
    show(api, made)
    show(api, repeat(api, seeded[3]))
    api.ask("Delete", runId=seeded[8])
    runs(api, pipelineName="plan_routes")
    state = schedule(api, "evening_routes", "StartThisSchedule")["startSchedule"]["scheduleState"]
    schedule(api, "evening_routes")
    api.ask("StopSchedule", id=state["id"])
    schedule(api, "evening_routes")
    sensor(api, "road_closed", "StartSensor")
    sensor(api, "road_closed", "SetSensorCursorMutation", cursor="bridge-7")
    sensor(api, "road_closed")
    set_pool(api, "presses", 7)
    api.ask("PoolDetailsQuery", pool="presses")
    set_pool(api, "pump", 9)
    api.ask("SingleConcurrencyKeyQuery", concurrencyKey="pump")
    api.ask("DeleteConcurrencyLimit", concurrencyKey="scales")
    api.ask("InstanceConcurrencyLimitsQuery")
    runs(api, statuses=["QUEUED"])


def errors(api):
    """Dagster answers with a type such as RunNotFoundError in `data`, and not with `errors`."""
    seeded = runs(api)
    for digit in "12":
        show(api, NO_RUN.format(digit))
    api.ask("PipelineEnvironmentQuery", runId=NO_RUN.format(3))
    api.ask("Delete", runId=NO_RUN.format(4))
    terminate(api, NO_RUN.format(5))
    terminate(api, seeded[2])
    show(api, seeded[2])
    api.ask("Delete", runId=seeded[6])
    show(api, seeded[6])
    api.ask("Delete", runId=seeded[6])
    made = launch(api, "water_trees", "nursery")
    terminate(api, made)
    terminate(api, made)
    api.ask("Delete", runId=made)
    show(api, made)
    for name in ("monthly_report", "evening_route"):
        schedule(api, name)
    for name in ("gate_open", "frost"):
        sensor(api, name)
    schedule(api, "hourly_count", "ScheduleAssetSelectionQuery")
    sensor(api, "hail", "SensorAssetSelectionQuery")
    job(api, "press_cider")
    runs(api, pipelineName="press_cider")
    runs(api, statuses=["FAILURE", "CANCELED"])


def tasks(api):
    # Run a failed job again, think better of it, and clear both runs away.
    (failed,) = runs(api, statuses=["FAILURE", "CANCELED"], pipelineName="water_trees")
    again = repeat(api, failed)
    api.ask("RunGroupPanelQuery", runId=again)
    terminate(api, again)
    for run in (again, failed):
        api.ask("Delete", runId=run)
    runs(api, pipelineName="water_trees")

    # Queue two counts, and withdraw the first.
    first = launch(api, "count_crates", "auditors")
    launch(api, "count_crates", "buyers")
    count(api)
    terminate(api, first)
    runs(api, statuses=["QUEUED"])
    job(api, "count_crates")

    # Replace a sensor with a schedule.
    state = sensor(api, "road_closed", "StartSensor")["startSensor"]["sensorState"]
    sensor(api, "road_closed", "SetSensorCursorMutation", cursor="ford-1")
    api.ask("StopRunningSensor", id=state["id"])
    sensor(api, "road_closed")
    schedule(api, "weekly_invoices", "StartThisSchedule")
    api.ask("SingleScheduleQuery", selector=REPOSITORY | {"scheduleName": "weekly_invoices"})

    # Give a pool a new name.
    old = api.ask("PoolDetailsQuery", pool="cold_room")["instance"]["concurrencyLimit"]
    set_pool(api, "cold_store", old["limit"])
    api.ask("DeleteConcurrencyLimit", concurrencyKey="cold_room")
    api.ask("InstanceConcurrencyLimitsQuery")
    api.ask("SingleConcurrencyKeyQuery", concurrencyKey="cold_store")
