"""An HTTP server on a free port of loopback, for as long as a test needs it."""

import threading
from contextlib import contextmanager
from http.server import ThreadingHTTPServer


class _Server(ThreadingHTTPServer):
    request_queue_size = 128


@contextmanager
def serving(handler, tls=None, port=0):
    with _Server(("127.0.0.1", port), handler) as server:
        server.socket = tls.wrap_socket(server.socket, server_side=True) if tls else server.socket
        server.url = f"{'https' if tls else 'http'}://127.0.0.1:{server.server_port}"
        server.handle_error = lambda *_: None  # a client may be killed, or leave in the middle of an answer
        threading.Thread(target=server.serve_forever, args=(0.005,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
