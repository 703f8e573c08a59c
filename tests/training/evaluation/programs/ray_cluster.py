"""A Ray cluster of two nodes on loopback. It prints its address, kills the second node on a line of input, and stops
when the input ends.
"""

import sys

from ray._private.node import Node
from ray.cluster_utils import Cluster

# Even with the dashboard and usage statistics off, this process would ask the clouds' metadata addresses where it runs.
Node.start_api_server = lambda *_, **__: None

cluster = Cluster()
try:
    options = {"num_cpus": 1, "node_ip_address": "127.0.0.1", "include_dashboard": False}
    cluster.add_node(**options)
    second = cluster.add_node(**options)
    print(cluster.address, flush=True)
    for _ in sys.stdin:
        cluster.remove_node(second, allow_graceful=False)
        print("killed", flush=True)
finally:
    cluster.shutdown()
