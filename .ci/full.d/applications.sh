# The applications that tests/applications/live.py records and that the tours click through, each by its class's `install` line.
python - <<'PYTHON'
import os
import shutil
import subprocess

from tests.applications.application import tools
from tests.applications.datasette import Datasette
from tests.applications.eve import Eve
from tests.applications.feathers import Feathers
from tests.applications.gitea import Gitea
from tests.applications.jupyterhub import JupyterHub
from tests.applications.keystone import Keystone
from tests.applications.loopback import LoopBack
from tests.applications.mailpit import Mailpit
from tests.applications.mlflow import MLflow
from tests.applications.n8n import N8n
from tests.applications.roundup import Roundup

for kind in (Feathers, Gitea, Mailpit, LoopBack, Eve, Keystone, Datasette, Roundup, JupyterHub, MLflow, N8n):
    name = kind.__name__.lower()
    done = tools() / name / "installed"
    if (tools() / "applications/bin" / name).exists() or (done.exists() and done.read_text() == kind.install):
        continue
    shutil.rmtree(done.parent, ignore_errors=True)
    environment = os.environ | {"TOOLS": str(tools()), "MAMBA_ALWAYS_YES": "true"}
    subprocess.run(kind.install, shell=True, check=True, env=environment)
    done.write_text(kind.install)
PYTHON
