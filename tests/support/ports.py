"""Ports for the servers that tests start."""

import os
import socket
from contextlib import suppress
from itertools import cycle, islice

_PER_PROCESS, _FIRST = 200, 12_000
_OWN = cycle(range(start := _FIRST + os.getpid() % 100 * _PER_PROCESS, start + _PER_PROCESS))


def free_port():
    """One that this process has not just given out, from below the range in which the system numbers connections."""
    for port in islice(_OWN, _PER_PROCESS):
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            return port
    raise OSError("No port is free.")
