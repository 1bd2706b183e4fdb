"""Small HTTP servers on loopback: one that answers as it is told, and a proxy that misbehaves."""

import contextlib
import http.client
import ssl
import threading
from collections.abc import Callable, Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from parquet.s3 import S3


class Request(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def _handle(self) -> None:
        self.body = self.rfile.read(int(self.headers.get("content-length", 0)))
        self.server.respond(self)

    do_GET = do_HEAD = do_PUT = do_POST = do_DELETE = _handle

    def log_message(self, *_: object) -> None:
        pass

    def answer(self, body: bytes, status: int = 200) -> None:
        self.send_response(status)
        self.send_header("content-length", len(body))
        self.end_headers()
        self.wfile.write(body)

    def drop(self) -> None:
        self.close_connection = True

    def forward(self, s3: S3, share: float = 1) -> None:
        """Passes on this share of the response's body. With 0, not even its head."""
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", s3.port, 30)) as link:
            link.request(self.command, self.path, self.body, dict(self.headers))
            response = link.getresponse()
            body = response.read()
        self.close_connection = share < 1
        if share == 0:
            return
        self.send_response_only(response.status)
        for name, value in response.getheaders():
            if name.lower() == "transfer-encoding":
                name, value = "content-length", len(body)
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body[: int(len(body) * share)])


class _Server(ThreadingHTTPServer):
    request_queue_size = 64

    def handle_error(self, *_: object) -> None:
        """Clients are killed and cancelled on purpose."""


@contextlib.contextmanager
def serving(respond: Callable[[Request], None], tls_of: S3 | None = None) -> Iterator[str]:
    """Gives the server's URL."""
    with _Server(("127.0.0.1", 0), Request) as server:
        server.respond = respond
        if tls_of:
            context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
            context.load_cert_chain(tls_of.certificate, tls_of.private_key)
            server.socket = context.wrap_socket(server.socket, server_side=True)
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        try:
            yield f"{'https' if tls_of else 'http'}://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()
