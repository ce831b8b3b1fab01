"""A dashboard behind a small proxy, which strips the path prefix and replaces the Host header."""

import socket
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from tests.driving import Server

_OWN_HEADERS = ("host", "connection", "transfer-encoding")


class ProxiedServer(Server):
    """``heard`` holds the line and headers of each request, which is what a proxy could log."""

    def __init__(self, home, prefix):
        self.heard = []
        with socket.create_server(("127.0.0.1", 0)) as free:
            self._inner_port = free.getsockname()[1]
        self._proxy = ThreadingHTTPServer(("127.0.0.1", 0), _forwarder(self._inner_port, prefix, self.heard))
        threading.Thread(target=self._proxy.serve_forever, daemon=True).start()
        super().__init__(home, "--public-url", f"http://127.0.0.1:{self._proxy.server_port}{prefix}")

    def start(self):
        self.port = self._inner_port
        super().start()

    def kill(self):
        self._proxy.shutdown()
        self._proxy.server_close()
        super().kill()


def _forwarder(port, prefix, heard):
    class Forwarder(BaseHTTPRequestHandler):
        def forward(self):
            heard.append(f"{self.requestline}\n{self.headers}")
            if not self.path.startswith(prefix):
                return self.send_error(404)
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            headers = {name: text for name, text in self.headers.items() if name.lower() not in _OWN_HEADERS}
            with closing(HTTPConnection("127.0.0.1", port)) as inner, suppress(ConnectionError):
                inner.request(self.command, self.path.removeprefix(prefix), body, headers)
                reply = inner.getresponse()
                self.send_response_only(reply.status)
                for name, text in reply.getheaders():
                    if name.lower() not in _OWN_HEADERS:
                        self.send_header(name, text)
                self.end_headers()
                self.wfile.write(reply.read())
            return None

        do_GET = do_POST = forward  # noqa: N815 (the names that http.server calls)

    return Forwarder
