"""Read by the Jupyter server at its start.

Jupyter shows an inode's change time as `created`, and no copy of a file can keep that. So for a file that nothing has
touched since the server started, show its modification time, as if the restored copy were the seeded original.
"""

import time

from jupyter_server.services.contents import filemanager
from jupyterlab_server import workspaces_handler

STARTED = time.time()
load_workspace = workspaces_handler._load_with_file_times


def created(status):
    return status.st_mtime if status.st_ctime < STARTED else status.st_ctime


def load_restored_workspace(path):
    workspace = load_workspace(path)
    if path.stat().st_ctime < STARTED:
        workspace["metadata"]["created"] = workspace["metadata"]["last_modified"]
    return workspace


filemanager._get_created_timestamp = created
workspaces_handler._load_with_file_times = load_restored_workspace
