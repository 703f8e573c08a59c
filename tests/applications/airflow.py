"""Airflow's API server on SQLite, with 8 Dags, 12 runs, 10 variables, 6 connections and 5 pools.

No scheduler runs, so nothing changes unless a call changes it.
"""

import base64
import json
import secrets
import shutil
import subprocess
from pathlib import Path

from tests.applications.application import Application

ACCOUNT = {"username": "robin", "password": "Throwaway-pass-1"}
API = "/api/v2"
PAUSED = ("invoice_export", "photo_backup", "log_cleanup")
VARIABLES = (
    ("report_day", "monday", "When the report goes out"),
    ("report_title", "Weekly sales", None),
    ("report_readers", "office@orchard.example", "Who gets the report"),
    ("stock_floor", "20", "Warn below this many crates"),
    ("stock_unit", "crate", None),
    ("import_batch", "500", "Rows in one batch"),
    ("import_folder", "incoming", None),
    ("weather_station", "ashby-north", "The nearest station"),
    ("currency", "EUR", None),
    ("backup_days", "30", "How long copies are kept"),
)
CONNECTIONS = (
    ("shop_files", "fs", None, None, None, "Exports of the till"),
    ("photo_files", "fs", None, None, None, None),
    ("office_mail", "smtp", "mail.orchard.example", 587, "reports", "Sends the reports"),
    ("shop_mail", "smtp", "mail.shop.example", 25, "shop", None),
    ("weather_feed", "generic", "weather.example", 443, None, "Hourly readings"),
    ("warehouse", "generic", "store.orchard.example", 5432, "loader", "Orders and stock"),
)
POOLS = (
    ("imports", 4, "Slow downloads"),
    ("reports", 2, "Heavy queries"),
    ("backups", 1, "One copy at a time"),
    ("mail", 8, "Outgoing mail"),
)


class Airflow(Application):
    program = "airflow"
    install = "python -m venv $TOOLS/airflow && $TOOLS/airflow/bin/pip install apache-airflow==3.3.2"
    usual_port = 8080
    health = f"{API}/version"
    api_paths = ("/api/", "/ui/")

    def prepare(self):
        (self.folder / "passwords.json").write_text(json.dumps({ACCOUNT["username"]: ACCOUNT["password"]}))
        if self.seeded.exists():
            return
        (self.folder / "key").write_bytes(base64.urlsafe_b64encode(secrets.token_bytes(32)))
        (self.data / "dags").mkdir()
        dags = shutil.copy(Path(__file__).with_name("airflow_dags.py"), self.data / "dags/orchard.py")
        for command in (
            (self.executable, "db", "migrate"),
            (self.executable, "dags", "reserialize"),
            (self.find("python"), dags),
        ):
            with (self.folder / "log").open("ab") as log:
                subprocess.run(command, cwd=self.folder, env=self.environment(), stdout=log, stderr=log, check=True)

    def command(self):
        return ["api-server", "--host", "127.0.0.1", "--port", self.port]

    def environment(self):
        key = (self.folder / "key").read_text()
        return super().environment() | {
            "AIRFLOW_HOME": str(self.data),
            "AIRFLOW__CORE__LOAD_EXAMPLES": "false",
            "AIRFLOW__CORE__FERNET_KEY": key,
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": f"{ACCOUNT['username']}:admin",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(self.folder / "passwords.json"),
            "AIRFLOW__API_AUTH__JWT_SECRET": key * 2,
            "AIRFLOW__API__AUTO_REFRESH_INTERVAL": "30",
        }

    def sign_in(self, api):
        self.headers = {"Authorization": f"Bearer {api.post('/auth/token', ACCOUNT)['access_token']}"}

    def seed(self, api):
        for dag in api.get(f"{API}/dags")["dags"]:
            api.patch(f"{API}/dags/{dag['dag_id']}", {"is_paused": dag["dag_id"] in PAUSED})
        for table, names, rows in (
            ("variables", ("key", "value", "description"), VARIABLES),
            ("connections", ("connection_id", "conn_type", "host", "port", "login", "description"), CONNECTIONS),
            ("pools", ("name", "slots", "description"), POOLS),
        ):
            for row in rows:
                api.post(f"{API}/{table}", dict(zip(names, row, strict=True)))
