"""Real PostgreSQL and Redis servers on loopback, which a test may restart."""

import os
import shutil
import signal
import subprocess
import tempfile
from itertools import count
from pathlib import Path

import psycopg
import redis

from tests.support.processes import PATIENCE, Process, free_port, wait_until


def find_program(name):
    # Debian keeps PostgreSQL's server programs off PATH.
    folders = [*Path("/usr/lib/postgresql").glob("*/bin"), os.environ["PATH"]]
    found = shutil.which(name, path=os.pathsep.join(map(str, folders)))
    assert found, f"{name} is missing. Run scripts/test, which installs it."
    return found


class Server:
    """A context manager. A subclass gives `command()` and `connect()`."""

    stop_signal = signal.SIGKILL
    user = None

    def __enter__(self):
        self.folder, self.port = Path(tempfile.mkdtemp(prefix="boss-server-")), free_port()
        self.prepare()
        self.start()
        return self

    def __exit__(self, *error):
        self.stop()
        shutil.rmtree(self.folder)

    def prepare(self):
        pass

    def start(self):
        self.process = Process(self.command(), self.folder / "log", cwd=self.folder, user=self.user)
        wait_until(self._answers, lambda: self.process.err)

    def stop(self):
        self.process.send_signal(self.stop_signal)
        self.process.wait(PATIENCE)

    def restart(self):
        self.stop()
        self.start()

    def _answers(self):
        assert self.process.poll() is None, self.process.out + self.process.err
        try:
            self.connect().close()
        except (psycopg.OperationalError, redis.ConnectionError):
            return False
        return True


class Redis(Server):
    """Keeps nothing on disk, so a restart leaves it empty."""

    @property
    def url(self):
        return f"redis://127.0.0.1:{self.port}/0"

    def command(self):
        options = ["--bind", "127.0.0.1", "--port", str(self.port), "--save", ""]
        return [find_program("redis-server"), *options]

    def connect(self):
        return redis.Redis.from_url(self.url, single_connection_client=True)


class Postgres(Server):
    # An immediate shutdown: the next start recovers as from a crash.
    stop_signal = signal.SIGQUIT
    # PostgreSQL refuses to run as root.
    user = "nobody" if os.geteuid() == 0 else None
    _numbers = count()

    def url(self, database="postgres"):
        return f"postgresql://boss@127.0.0.1:{self.port}/{database}"

    def new_database(self, template="template1"):
        """The URL of a new database."""
        name = f"boss_{next(self._numbers)}"
        with self.connect() as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {template}")
        return self.url(name)

    def prepare(self):
        if self.user:
            shutil.chown(self.folder, self.user)
        options = ["--username=boss", "--auth=trust", "--encoding=UTF8", "--no-locale", "--no-sync"]
        command = [find_program("initdb"), "data", *options]
        subprocess.run(command, cwd=self.folder, user=self.user, check=True, capture_output=True)

    def command(self):
        options = ["-h", "127.0.0.1", "-p", str(self.port), "-k", "", "-N", "200", "-F"]
        return [find_program("postgres"), "-D", "data", *options]

    def connect(self):
        return psycopg.connect(self.url(), autocommit=True)
