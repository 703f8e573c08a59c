"""The Dags of airflow.py. Run as a program, this file makes their past runs."""

from datetime import UTC, datetime

from airflow.providers.standard.operators.bash import BashOperator
from airflow.sdk import DAG, chain

DAGS = {
    "orders_import": ("@daily", "mara", ["sales", "import"], ("fetch", "clean", "load"), 3),
    "sales_report": ("@weekly", "mara", ["sales", "report"], ("total", "send"), 2),
    "stock_count": ("@daily", "owen", ["stock"], ("count", "compare"), 2),
    "weather_import": ("@hourly", "ines", ["import"], ("download", "store"), 2),
    "harvest_forecast": (None, "ines", ["stock", "report"], ("estimate", "publish"), 1),
    "invoice_export": ("@monthly", "tom", ["sales"], ("collect", "export"), 1),
    "photo_backup": ("@weekly", "tom", ["upkeep"], ("copy",), 1),
    "log_cleanup": (None, "owen", ["upkeep"], ("prune",), 0),
}
"""A schedule, an owner, tags, tasks in order, and the number of past runs."""
FAILURES = {("orders_import", 2): "load", ("stock_count", 1): "compare", ("invoice_export", 1): "collect"}
"""The task that fails in a Dag's first or second run."""
COMMAND = "test {{ task.task_id }} != {{ dag_run.conf.get('fail') }}"


def define(name, schedule, owner, tags, tasks):
    start = datetime(2026, 8, 1, tzinfo=UTC)
    with DAG(name, schedule=schedule, start_date=start, tags=tags, default_args={"owner": owner}) as dag:
        chain(*(BashOperator(task_id=task, bash_command=COMMAND) for task in tasks))
    return dag


dags = {name: define(name, *row[:-1]) for name, row in DAGS.items()}
globals().update(dags)

if __name__ == "__main__":
    for name, (*_, runs) in DAGS.items():
        for number in range(1, runs + 1):
            failing = FAILURES.get((name, number))
            dags[name].test(run_conf={"fail": failing} if failing else {})
