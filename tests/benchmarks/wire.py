"""A server in a process of its own, and a raw client on one keep-alive connection to it."""

import json
import re
import socket
import subprocess
import time
from contextlib import contextmanager

_LENGTH = re.compile(rb"\r\ncontent-length: *(\d+)", re.IGNORECASE)


class Client:
    def __init__(self, connection, pid, began):
        self._connection, self.pid, self.began = connection, pid, began
        self.port = connection.getpeername()[1]

    def request(self, path, message=None):
        """The bytes of a GET, or of a POST of this JSON-RPC message."""
        head = f"{'POST' if message else 'GET'} {path} HTTP/1.1\r\nHost: 127.0.0.1:{self.port}\r\n"
        if not message:
            return f"{head}\r\n".encode()
        body = json.dumps({"jsonrpc": "2.0", "id": 1, **message})
        head += "Accept: application/json, text/event-stream\r\nContent-Type: application/json\r\n"
        return f"{head}MCP-Protocol-Version: 2025-06-18\r\nContent-Length: {len(body)}\r\n\r\n{body}".encode()

    def send(self, request):
        """The body of the reply, which must be a 200."""
        self._connection.sendall(request)
        data = self._receive()
        while (end := data.find(b"\r\n\r\n")) < 0:
            data += self._receive()
        assert data.startswith(b"HTTP/1.1 200"), data
        size = end + 4 + int(_LENGTH.search(data, 0, end)[1])
        while len(data) < size:
            data += self._receive()
        return data[end + 4 :]

    def rate(self, requests, seconds=0.15):
        """Calls a second, one at a time, from an endless iterator."""
        began, calls = time.perf_counter(), 0
        while (passed := time.perf_counter() - began) < seconds:
            self.send(next(requests))
            calls += 1
        return calls / passed

    def _receive(self):
        data = self._connection.recv(65536)
        assert data, "the server closed the connection"
        return data


@contextmanager
def client_of(command, port):
    began = time.perf_counter()
    with subprocess.Popen(list(map(str, command)), stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as server:
        try:
            with _connect(server, port, began + 120) as connection:
                connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                yield Client(connection, server.pid, began)
        finally:
            server.kill()


def _connect(server, port, deadline):
    while server.poll() is None and time.perf_counter() < deadline:
        try:
            return socket.create_connection(("127.0.0.1", port))
        except ConnectionRefusedError:
            time.sleep(0.005)
    server.kill()
    raise AssertionError(f"{server.args} never listened: {server.stderr.read().decode()}")
