"""Real storage servers on loopback. Each has `url`, `start()` and `stop()`, and keeps its files."""

import json
import os
import shutil
import socket
import subprocess
import threading
import time
from contextlib import ExitStack, suppress
from urllib.parse import quote

from cheroot.wsgi import Server
from filelock import FileLock
from wsgidav.wsgidav_app import WsgiDAVApp

from tests.support.paths import ROOT

USER, PASSWORD = "keeper", "s3cret/p@ss#word"
SIGN_IN = f"{USER}:{quote(PASSWORD, safe='')}"


class WebDav:
    def __init__(self, folder, digest=False):
        self.folder, [self.port] = folder, _free_ports(1)
        self.app = WsgiDAVApp(
            {
                "provider_mapping": {"/dav": str(folder)},
                "simple_dc": {"user_mapping": {"*": {USER: {"password": PASSWORD}}}},
                "http_authenticator": {
                    "accept_basic": not digest,
                    "accept_digest": digest,
                    "default_to_digest": digest,
                },
                "logging": {"enable": False},
                "verbose": 0,
            }
        )

    @property
    def url(self):
        return f"http://{SIGN_IN}@127.0.0.1:{self.port}/dav/我的 boss"

    def start(self):
        self.server = Server(("127.0.0.1", self.port), lambda *call: self.app(*call))
        self.server.expiration_interval = 0.02
        self.server.prepare()
        threading.Thread(target=self.server.serve, daemon=True).start()

    def stop(self):
        self.server.stop()


class SeaweedFs:
    SERVICES = ("master", "volume", "filer", "s3")

    def __init__(self, folder):
        self.folder = folder
        names = [f"{name}.port{kind}" for name in self.SERVICES for kind in ("", ".grpc")]
        self.ports = dict(zip(names, _free_ports(len(names)), strict=True))
        self.endpoint = f"http://127.0.0.1:{self.ports['s3.port']}"
        self.url = f"s3://{SIGN_IN}@blobs/我的 boss?endpoint={self.endpoint}&region=us-east-1"

    def start(self):
        keys = [{"accessKey": USER, "secretKey": PASSWORD}]
        identity = {"name": USER, "credentials": keys, "actions": ["Admin"]}
        (self.folder / "s3.json").write_text(json.dumps({"identities": [identity]}))
        options = [f"-{name}={port}" for name, port in self.ports.items()]
        options += ["-ip=127.0.0.1", "-dir=.", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"]
        options += ["-master.volumeSizeLimitMB=128", "-volume.max=32", "-volume.minFreeSpace=0"]
        options += ["-volume.preStopSeconds=0", "-master.telemetry=false"]
        with (self.folder / "log").open("a") as log:
            command = [_weed(), "server", *options]
            self.process = subprocess.Popen(command, cwd=self.folder, stdout=log, stderr=log)
        try:
            self._wait_until_it_stores()
        except BaseException:
            self.stop()
            raise

    def stop(self):
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(30)
        self.process.kill()
        self.process.wait()

    def _wait_until_it_stores(self):
        import boto3
        from botocore.config import Config
        from botocore.exceptions import BotoCoreError, ClientError

        config = Config(retries={"total_max_attempts": 1}, proxies={})
        client = boto3.Session(USER, PASSWORD, region_name="us-east-1").client(
            "s3", endpoint_url=self.endpoint, config=config
        )
        deadline = time.monotonic() + 180
        while time.monotonic() < deadline and self.process.poll() is None:
            with suppress(BotoCoreError, ClientError):
                if not client.list_buckets().get("Buckets"):
                    client.create_bucket(Bucket="blobs")
                client.put_object(Bucket="blobs", Key="ready", Body=os.urandom(2**16))
                return
            time.sleep(0.5)
        raise AssertionError((self.folder / "log").read_text()[-3000:])


def _free_ports(count):
    with ExitStack() as held:
        sockets = [held.enter_context(socket.create_server(("127.0.0.1", 0))) for _ in range(count)]
        return [each.getsockname()[1] for each in sockets]


def _weed():
    prefix = ROOT / ".tools" / "seaweedfs"
    prefix.parent.mkdir(exist_ok=True)
    with FileLock(prefix.with_suffix(".lock")):
        if not (shutil.which("weed") or (prefix / "bin" / "weed").exists()):
            assert shutil.which("micromamba"), "Put SeaweedFS's weed, or micromamba, on PATH."
            install = ["micromamba", "create", "-y", "-p", prefix, "-c", "conda-forge", "seaweedfs"]
            subprocess.run(install, check=True)
    return shutil.which("weed") or prefix / "bin" / "weed"
