"""Airflow: Dags, runs, variables, pools and connections. The capture clicks through its web UI."""

import re
from urllib.parse import quote

from tests.applications.airflow import ACCOUNT, API, Airflow
from tests.applications.visitor import Visitor

APPLICATION = Airflow


class Console(Visitor):
    @property
    def dialog(self):
        return self.page.get_by_role("dialog").last

    def link(self, name):
        self.click(self.page.get_by_role("link", name=name, exact=True).first)

    def button(self, name, within=None):
        self.click((within or self.page).get_by_role("button", name=name, exact=True).first)

    def admin(self, section):
        self.button("Admin")
        self.choose("menuitem", section)

    def select(self, shown, option):
        self.click(self.page.get_by_role("combobox").filter(has_text=shown))
        self.choose("option", option)

    def search(self, *texts):
        for text in (*texts, ""):
            self.fill("Search", text)
            self.rest()

    def sort(self, column):
        self.click(self.page.get_by_role("button", name="sort").filter(has_text=column).first)

    def card(self, dag):
        return self.page.get_by_test_id("dag-card").filter(has_text=dag)

    def pool(self, name):
        boxes = self.page.locator("div").filter(has_text=re.compile(rf"^{name} \("))
        return boxes.filter(has=self.page.get_by_role("button", name="Edit Pool")).last

    def run(self, number):
        return self.page.get_by_role("row").nth(number)

    def open_runs(self, dag):
        self.link("Dags")
        self.link(dag)
        self.link("Runs")

    def save(self, values):
        for label, value in values.items():
            role = "spinbutton" if isinstance(value, int) else "textbox"
            self.dialog.get_by_role(role, name=label).fill(str(value))
        self.rest()
        self.press("Save", self.dialog)

    def delete(self, thing, within):
        self.press(f"Delete {thing}", within)
        self.press(re.compile("Delete$"), self.dialog)

    def trigger(self, run):
        self.press("Trigger Dag")
        self.press("Advanced Options")
        self.fill("Run ID", run)
        self.button("Trigger", self.dialog)


def browse(page, url):
    console = Console(page, url)
    console.go("/")
    page.fill("[name=username]", ACCOUNT["username"])
    page.fill("[name=password]", ACCOUNT["password"])
    console.key("Enter")
    for part in (_look_around, _browse_variables, _browse_pools, _browse_connections, _browse_dags, _browse_runs):
        part(console)


def _look_around(console):
    console.link("Dags")
    console.search("sales", "stock")
    console.select("Sort by", "Display Name (Z-A)")
    for button in ("Paused", "Active", "All"):
        console.button(button)
    console.link("Dag Runs")
    console.sort("State")
    console.open_runs("orders_import")
    console.click(console.run(2).get_by_role("link").first)
    console.link("Dags")
    console.link("sales_report")
    console.link("Tasks")


def _browse_variables(console):
    console.admin("Variables")
    console.search("report", "stock")
    console.sort("Key")
    console.press("Add Variable")
    console.save({"Key": "frost_alarm", "Value": "2", "Description": "Degrees at which to warn"})
    console.press("Add Variable")
    console.save({"Key": "currency", "Value": "GBP"})
    console.save({"Key": "export_currency"})
    for key, values in (("stock_floor", {"Value": "35"}), ("report_title", {"Value": "Sales", "Description": "Short"})):
        console.press("Edit Variable", console.row(key))
        console.save(values)
    for key in ("import_folder", "frost_alarm"):
        console.delete("Variable", console.row(key))


def _browse_pools(console):
    console.admin("Pools")
    console.search("im")
    console.press("Add Pool")
    console.save({"Name": "exports", "Slots": 3, "Description": "Files for the accountant"})
    console.press("Add Pool")
    console.save({"Name": "mail", "Slots": 5})
    console.save({"Name": "newsletters"})
    for name, values in (("imports", {"Slots": 6}), ("exports", {"Slots": 2, "Description": "Monthly files"})):
        console.press("Edit Pool", console.pool(name))
        console.save(values)
    console.delete("Pool", console.pool("backups"))


def _browse_connections(console):
    console.admin("Connections")
    console.search("shop")
    for name, values in (
        ("bank_feed", {"Host": "bank.example", "Port": 8443, "Description": "Daily statements"}),
        ("label_printer", {"Host": "printer.orchard.example", "Login": "packing", "Port": 631}),
    ):
        console.press("Add Connection")
        console.fill("Connection ID", name)
        console.choose("combobox", "Connection Type")
        console.choose("option", "Generic")
        console.save(values)
    for name, values in (("warehouse", {"Port": 5433}), ("weather_feed", {"Host": "api.weather.example"})):
        console.press("Edit Connection", console.row(name))
        console.save(values)
    console.delete("Connection", console.row("photo_files"))


def _browse_dags(console):
    console.link("Dags")
    for dag in ("weather_import", "photo_backup"):
        console.click(console.card(dag).get_by_test_id("toggle-pause"))
    for dag in ("orders_import", "stock_count"):
        console.press("Favorite Dag", console.card(dag))
    console.link("Home")


def _browse_runs(console):
    for dag, run in (("harvest_forecast", "before_the_fair"), ("sales_report", "for_the_bank")):
        console.open_runs(dag)
        console.trigger(run)
    console.open_runs("harvest_forecast")
    console.trigger("before_the_fair")
    console.key("Escape")
    for dag, note, state in (
        ("stock_count", "Counted again by hand", "Success"),
        ("sales_report", "Old prices", "Failed"),
    ):
        console.open_runs(dag)
        console.press("Add a note", console.run(2))
        console.fill("Add a note", note)
        console.press("Confirm", console.dialog)
        console.press("Mark Dag Run as", console.run(2))
        console.choose("menuitem", state)
        console.press("Confirm", console.dialog)
    console.open_runs("weather_import")
    console.delete("Dag Run", console.run(2))
    console.link("Dags")
    console.link("Dag Runs")


LISTS = {
    "variables": (30, "key", "variable_key"),
    "pools": (50, "name", "pool_name"),
    "connections": (50, "connection_id", "connection_id"),
}
"""The UI's page size, its order, and how the name of its search parameter starts."""


def rows(api, table, search=None, descending=False):
    limit, order, searched = LISTS[table]
    query = {"limit": limit, "offset": 0, "order_by": "-" * descending + order}
    return api.get(f"{API}/{table}", params=query | ({f"{searched}_prefix_pattern": search} if search else {}))[table]


def remove(api, table, name, status=None):
    api.delete(f"{API}/{table}/{name}", status=status)


def add_variable(api, key, value, status=None, **more):
    api.post(f"{API}/variables", more | {"key": key, "value": value}, status=status)


def edit_variable(api, key, value, status=None, **more):
    body = more | {"key": key, "value": value}
    api.patch(f"{API}/variables/{key}", body, params={"update_mask": ["value", *more]}, status=status)


def add_pool(api, name, slots, status=None, **more):
    api.post(f"{API}/pools", more | {"include_deferred": False, "name": name, "slots": slots}, status=status)


def edit_pool(api, name, slots, status=None, **more):
    body = more | {"include_deferred": False, "pool": name, "slots": slots}
    api.patch(f"{API}/pools/{name}", body, params={"update_mask": ["slots", *more]}, status=status)


def add_connection(api, name, host, port, status=None, **more):
    body = {"conn_type": "generic", "connection_id": name, "host": host, "port": port}
    api.post(f"{API}/connections", body | more, status=status)


def edit_connection(api, row, status=None, **values):
    names = ("conn_type", "connection_id", "description", "host", "login", "password", "port", "schema")
    body = {name: row[name] or "" for name in names} | values
    api.patch(f"{API}/connections/{row['connection_id']}", body, params={"update_mask": list(values)}, status=status)


def dags(api, search=None, order="dag_display_name", **more):
    query = {"dag_runs_limit": 14, "limit": 50, "offset": 0, "tags_match_mode": "any", "exclude_stale": True}
    query |= {"dag_display_name_prefix_pattern": search} if search else {}
    return [row["dag_id"] for row in api.get("/ui/dags", params=query | more | {"order_by": order})["dags"]]


def show(api, dag, part="", status=None):
    api.get(f"{API}/dags/{dag}{part}", status=status)


def pause(api, dag, paused=True, status=None):
    api.patch(f"{API}/dags/{dag}", {"is_paused": paused}, status=status)


def favour(api, dag):
    api.post(f"{API}/dags/{dag}/favorite")


def favourites(api):
    api.get("/ui/dags?limit=10&is_favorite=true")


def runs(api, dag, order="-run_after"):
    return api.get(f"{API}/dags/{dag}/dagRuns?cursor=&limit=50&order_by={order}")["dag_runs"]


def trigger(api, dag, run, hour, status=None):
    body = {"conf": {}, "dag_run_id": run, "logical_date": f"2026-12-01T{hour:02}:00:00.000Z"}
    body |= dict.fromkeys(("data_interval_end", "data_interval_start", "partition_key"))
    return api.post(f"{API}/dags/{dag}/dagRuns", body, status=status)


def address(run):
    return f"{API}/dags/{run['dag_id']}/dagRuns/{quote(run['dag_run_id'], safe=':+')}"


def task_instances(api, run):
    api.get(f"{address(run)}/taskInstances?cursor=&limit=50&order_by=-id")


def reads(api):
    for search in ("import", "w", "zebra"):
        rows(api, "variables", search)
    rows(api, "variables", "report", descending=True)
    for table, search in (("pools", "re"), ("pools", "ma"), ("connections", "w"), ("connections", "office")):
        rows(api, table, search)
    dags(api, "orders")
    dags(api, "p", "-dag_display_name")
    dags(api, paused=True)
    dags(api, "s", paused=False)
    show(api, "invoice_export")
    show(api, "weather_import")
    show(api, "stock_count", "/details")
    show(api, "log_cleanup", "/details")
    show(api, "orders_import", "/tasks")
    api.get("/ui/dags/photo_backup/latest_run")
    runs(api, "log_cleanup")
    runs(api, "orders_import", "state")
    for dag in ("invoice_export", "weather_import"):
        api.get(address(run := runs(api, dag)[0]))
    task_instances(api, run)


def writes(api):
    add_pool(api, "forecasts", 7, description="Model runs")
    edit_pool(api, "reports", 3)
    remove(api, "pools", "mail")
    rows(api, "pools")
    add_variable(api, "stock_ceiling", "400", description="All that the barn holds")
    edit_variable(api, "report_day", "friday")
    edit_variable(api, "stock_unit", "box", description="What is counted")
    remove(api, "variables", "backup_days")
    rows(api, "variables")
    add_connection(api, "weigh_bridge", "scales.orchard.example", 9100, login="yard")
    edit_connection(api, rows(api, "connections", "office")[0], port=465)
    remove(api, "connections", "shop_files")
    rows(api, "connections")
    pause(api, "stock_count")
    pause(api, "log_cleanup", False)
    dags(api, paused=True)
    favour(api, "sales_report")
    favourites(api)
    api.get(address(trigger(api, "orders_import", "late_orders", 9)))
    _, newest, _, oldest = sorted(runs(api, "orders_import"), key=lambda run: run["run_after"], reverse=True)
    api.patch(address(newest), {"note": "Checked against the till"})
    api.delete(address(oldest))
    runs(api, "orders_import")


def errors(api):
    add_pool(api, "reports", 9, 409)
    add_pool(api, "imports", 1, 409, description="A second one")
    rows(api, "pools")
    remove(api, "pools", "reports")
    edit_pool(api, "reports", 4, 404)
    remove(api, "pools", "reports", 404)
    add_variable(api, "report_day", "sunday", 409)
    add_variable(api, "picking_hours", "7-15")
    add_variable(api, "picking_hours", "8-16", 409, description="In summer")
    rows(api, "variables", "picking")
    edit_variable(api, "stock_limit", "12", 404)
    remove(api, "variables", "old_currency", 404)
    add_connection(api, "warehouse", "depot.orchard.example", 5432, 409)
    (row,) = rows(api, "connections", "weather")
    remove(api, "connections", "weather_feed")
    edit_connection(api, row, 404, port=80)
    show(api, "order_import", status=404)
    show(api, "payroll", "/details", 404)
    pause(api, "payroll", status=404)
    run = trigger(api, "stock_count", "recount", 10)
    trigger(api, "stock_count", "recount", 11, 409)
    api.delete(address(run))
    api.get(address(run), status=404)
    api.patch(address(run), {"note": "Too late"}, status=404)
    runs(api, "stock_count")


def tasks(api):
    # Close the failed import with a note, and run it again.
    failed = next(run for run in runs(api, "orders_import") if run["state"] == "failed")
    task_instances(api, failed)
    api.patch(address(failed), {"note": "Loaded by hand", "state": "success"})
    task_instances(api, trigger(api, "orders_import", "second_try", 12))
    runs(api, "orders_import")

    # Bring the invoices back, with a pool and a setting of their own.
    (dag,) = dags(api, "invoice", paused=True)
    pause(api, dag, False)
    favour(api, dag)
    add_pool(api, "invoices", 2)
    add_variable(api, "invoice_prefix", "ORC")
    show(api, dag)
    favourites(api)
    rows(api, "pools", "i")

    # Stop the reports, and remove their settings.
    pause(api, "sales_report")
    for variable in rows(api, "variables", "report"):
        remove(api, "variables", variable["key"])
    rows(api, "variables")
    dags(api, paused=False)

    # Move the shop's mail to the office's server.
    known = {row["connection_id"]: row for row in rows(api, "connections")}
    edit_connection(api, known["shop_mail"], host=known["office_mail"]["host"], port=known["office_mail"]["port"])
    rows(api, "connections", "shop")
    rows(api, "pools")
