"""JupyterLab, with 5 folders, 13 files and 3 workspaces. Sessions live in memory, so it starts with none."""

import json
import os
import secrets
from pathlib import Path

from tests.applications.application import Application


def notebook(*sources):
    cells = [
        {"cell_type": "code", "execution_count": None, "id": f"cell-{n}", "metadata": {}, "outputs": [], "source": text}
        for n, text in enumerate(sources, 1)
    ]
    return {"cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5}


def workspace(name, folder, width):
    data = {"file-browser-filebrowser:cwd": {"path": folder}, "layout-restorer:data": {"relativeSizes": [width, 0.5]}}
    return {"data": data, "metadata": {"id": name}}


FILES = {
    "README.md": "# Field station\nMeasurements and notes.\n",
    "todo.txt": "Calibrate the gauge\nOrder batteries\n",
    "setup.py": "print('ready')\n",
    "overview.ipynb": json.dumps(notebook("import csv", "1 + 1")),
    "data/rain.csv": "day,mm\n1,4\n2,0\n3,11\n",
    "data/wind.csv": "day,knots\n1,12\n2,7\n",
    "data/stations.json": '{"north": 3, "south": 5}\n',
    "data/raw/january.txt": "4 0 11 2\n",
    "notes/monday.md": "Gauge cleaned.\n",
    "notes/tuesday.md": "Café closed, fog until noon.\n",
    "notes/ideas.txt": "A second mast\n",
    "analysis/rainfall.ipynb": json.dumps(notebook("total = 15")),
    "analysis/storms.ipynb": json.dumps(notebook("gusts = [31, 44]", "max(gusts)")),
}
WORKSPACES = [workspace("fieldwork", "data", 0.25), workspace("writing", "notes", 0.4), workspace("review", "", 0.3)]


class Jupyter(Application):
    program = "jupyter-lab"
    install = "pip install jupyterlab==4.7.0 jupyter-server==2.21.3"
    usual_port = 8888
    health = "/api/status"

    def prepare(self):
        self.token = secrets.token_hex(24)
        self.headers = {"Authorization": f"token {self.token}"}
        root = self.data / "files"
        (root / "outbox").mkdir(parents=True)
        for name, text in FILES.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text, encoding="utf-8")
        for number, path in enumerate([*sorted(root.rglob("*")), root]):
            os.utime(path, (1_767_258_000.25 + 3723.457 * number,) * 2)

    def command(self):
        return [
            f"--config={Path(__file__).with_name('jupyter_settings.py')}",
            *("--no-browser", "--allow-root", "--ip=127.0.0.1", f"--port={self.port}", "--ServerApp.port_retries=0"),
            f"--ServerApp.root_dir={self.data / 'files'}",
            f"--LabApp.workspaces_dir={self.data / 'workspaces'}",
            "--FileContentsManager.delete_to_trash=False",
            "--NotebookNotary.db_file=:memory:",
            "--LabApp.news_url=None",
            "--LabApp.check_for_updates_class=jupyterlab.NeverCheckForUpdate",
            "--LabApp.extension_manager=readonly",
        ]

    def environment(self):
        return super().environment() | {"JUPYTER_TOKEN": self.token}

    def seed(self, api):
        for layout in WORKSPACES:
            api.put(f"/lab/api/workspaces/{layout['metadata']['id']}", layout)
