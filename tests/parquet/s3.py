"""A real S3 server on loopback, and a client of its own to look into it."""

import contextlib
import hashlib
import hmac
import http.client
import json
import os
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote
from xml.etree import ElementTree

import pytest
from support.jvm import TARGET

KEY_ID, SECRET = "TESTKEYID", "test-secret-hunter2"
BUCKET = "data"


class S3:
    def __init__(self, port: int, tls_port: int, home: Path) -> None:
        self.port = port
        self.endpoint = f"http://127.0.0.1:{port}"
        self.tls_endpoint = f"https://127.0.0.1:{tls_port}"
        self.certificate, self.private_key = home / "cert.pem", home / "key.pem"

    def options(self, endpoint: str | None = None) -> dict[str, str]:
        """With keys, so that no query looks for the machine's own."""
        return {
            "fs.s3a.endpoint": endpoint or self.endpoint,
            "fs.s3a.access.key": KEY_ID,
            "fs.s3a.secret.key": SECRET,
        }

    def request(self, method: str, key: str = "", body: bytes = b"", **query: str) -> bytes:
        path = quote(f"/{BUCKET}/{key}")
        pairs = "&".join(f"{k.replace('_', '-')}={quote(v, '')}" for k, v in sorted(query.items()))
        now, digest = (
            time.strftime("%Y%m%dT%H%M%SZ", time.gmtime()),
            hashlib.sha256(body).hexdigest(),
        )
        headers = {
            "host": f"127.0.0.1:{self.port}",
            "x-amz-content-sha256": digest,
            "x-amz-date": now,
        }
        names, scope = ";".join(headers), f"{now[:8]}/us-east-1/s3/aws4_request"
        lines = "".join(f"{name}:{value}\n" for name, value in headers.items())
        request = hashlib.sha256(f"{method}\n{path}\n{pairs}\n{lines}\n{names}\n{digest}".encode())
        signature = f"AWS4{SECRET}".encode()
        for text in [*scope.split("/"), f"AWS4-HMAC-SHA256\n{now}\n{scope}\n{request.hexdigest()}"]:
            signature = hmac.digest(signature, text.encode(), "sha256")
        headers["authorization"] = (
            f"AWS4-HMAC-SHA256 Credential={KEY_ID}/{scope}, "
            f"SignedHeaders={names}, Signature={signature.hex()}"
        )
        with contextlib.closing(http.client.HTTPConnection("127.0.0.1", self.port, 30)) as link:
            link.request(method, f"{path}?{pairs}", body, headers)
            response = link.getresponse()
            answer = response.read()
        if response.status >= 300:
            raise OSError(f"{method} {key}: {response.status} {answer}")
        return answer

    def put(self, key: str, body: bytes) -> None:
        self.request("PUT", key, body)

    def upload(self, folder: Path, prefix: str) -> str:
        for path in folder.rglob("*"):
            if path.is_file():
                self.put(f"{prefix}/{path.relative_to(folder)}", path.read_bytes())
        return f"s3a://{BUCKET}/{prefix}"

    def download(self, prefix: str, folder: Path) -> Path:
        """The marker of a folder becomes a folder."""
        folder.mkdir(parents=True)
        for key in self._keys(list_type="2", prefix=f"{prefix}/"):
            path = folder / key.removeprefix(f"{prefix}/")
            (path if key.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
            if not key.endswith("/"):
                path.write_bytes(self.request("GET", key))
        return folder

    def open_uploads(self, prefix: str) -> list[str]:
        return [key for key in self._keys(uploads="") if key.lstrip("/").startswith(f"{prefix}/")]

    def _keys(self, **query: str) -> list[str]:
        listing = ElementTree.fromstring(self.request("GET", **query))
        return [key.text for key in listing.iterfind(".//{*}Key")]


def _free_ports(count: int) -> list[int]:
    with contextlib.ExitStack() as stack:
        held = [stack.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [listener.getsockname()[1] for listener in held]


@contextlib.contextmanager
def seaweedfs(home: Path) -> Iterator[S3]:
    program = os.environ.get("WEED") or shutil.which("weed") or TARGET / "seaweedfs/bin/weed"
    if not Path(program).is_file():
        pytest.fail("SeaweedFS's `weed` is not on PATH: run the tests with `cargo xtask test`")
    parts = ("master", "volume", "filer", "s3")
    names = [f"{part}.port{kind}" for part in parts for kind in ("", ".grpc")] + ["s3.port.https"]
    ports = dict(zip(names, _free_ports(len(names)), strict=True))
    s3 = S3(ports["s3.port"], ports["s3.port.https"], home)

    certify = "openssl req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=test -keyout key.pem"
    extensions = "-addext subjectAltName=IP:127.0.0.1 -addext basicConstraints=critical,CA:FALSE"
    command = f"{certify} -out cert.pem {extensions}".split()
    subprocess.run(command, cwd=home, check=True, capture_output=True)
    keys = [{"accessKey": KEY_ID, "secretKey": SECRET}]
    user = {"name": "test", "credentials": keys, "actions": ["Admin", "Read", "List", "Write"]}
    (home / "users.json").write_text(json.dumps({"identities": [user]}))

    flags = ports | {
        "dir": home,
        "ip": "127.0.0.1",
        "ip.bind": "127.0.0.1",
        "master.telemetry": "false",
        "master.peers": "none",
        "master.volumeSizeLimitMB": 256,
        "volume.max": 30,
        "volume.minFreeSpace": "0",
        "filer.localSocket": "filer.sock",
        "s3": "true",
        "s3.ip.bind": "127.0.0.1",
        "s3.localSocket": "s3.sock",
        "s3.port.iceberg": 0,
        "s3.config": "users.json",
        "s3.cert.file": s3.certificate,
        "s3.key.file": s3.private_key,
    }
    command = [program, "server", *(f"-{name}={value}" for name, value in flags.items())]
    with (home / "weed.log").open("w") as log:
        server = subprocess.Popen(command, cwd=home, stdout=log, stderr=log)
    try:
        deadline = time.monotonic() + 90
        while True:
            with contextlib.suppress(OSError):
                s3.request("PUT")
            with contextlib.suppress(OSError):
                s3.put("ready", b"yes")
                break
            is_starting = server.poll() is None and time.monotonic() < deadline
            assert is_starting, (home / "weed.log").read_text()[-3000:]
            time.sleep(0.2)
        yield s3
    finally:
        server.kill()
        server.wait()
        # No flag moves these.
        for port in ports.values():
            for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                leftover.unlink()
