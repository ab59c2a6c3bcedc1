"""The real `boss` command, in child processes with a data folder of their own."""

import json
import os
import re
import signal
import socket
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import httpx

from tests.support.paths import ROOT

PATIENCE = 90


def wait_until(condition, what="the condition", timeout=PATIENCE):
    """Return the condition's first true value. `what` may be a callable, asked on failure."""
    deadline, pause = time.monotonic() + timeout, 0.01
    while not (value := condition()):
        assert time.monotonic() < deadline, f"Gave up on: {what() if callable(what) else what}"
        time.sleep(pause)
        pause = min(pause * 1.5, 0.2)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class Process(subprocess.Popen):
    """A child in a process group of its own, whose output so far is `out` and `err`."""

    def __init__(self, command, logs, **options):
        self._out, self._err = Path(f"{logs}.out"), Path(f"{logs}.err")
        options.setdefault("stdin", subprocess.DEVNULL)
        with self._out.open("wb") as out, self._err.open("wb") as err:
            super().__init__(command, stdout=out, stderr=err, start_new_session=True, **options)

    @property
    def out(self):
        return self._out.read_text(errors="replace")

    @property
    def err(self):
        return self._err.read_text(errors="replace")

    def wait_for(self, pattern):
        """The match, once the output has one."""

        def found():
            ended = self.poll() is not None
            match = re.search(pattern, self.out + self.err)
            assert match or not ended, f"It ended ({self.returncode}):\n{self.out}{self.err}"
            return match

        return wait_until(found, lambda: f"{pattern!r} in:\n{self.out}{self.err}")

    def stop(self):
        """SIGTERM, and the exit status."""
        self.terminate()
        return self.wait(PATIENCE)

    def crash(self):
        """kill -9, for this process alone."""
        self.kill()
        self.wait()

    def end_group(self):
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self.pid, signal.SIGKILL)
        self.wait()


class Boss:
    """`boss("token", "list")` runs a command to its end; `start()` and `up()` leave one running."""

    def __init__(self, home, workdir, program=(sys.executable, "-m", "cli"), **env):
        self.home, self.workdir, self.program = Path(home), Path(workdir), list(program)
        kept = ("BOSS_CHROMIUM", "BOSS_LOCAL_MODEL")
        # Without bytecode files, each of hundreds of children would compile the project anew.
        dropped = ("BOSS_", "DJANGO_", "LANG", "LC_", "PYTHONDONTWRITEBYTECODE")
        inherited = {
            name: value
            for name, value in os.environ.items()
            if name in kept or not name.startswith(dropped)
        }
        own = {"BOSS_HOME": str(home), "PYTHONPATH": str(ROOT), "LANG": "C.UTF-8"}
        self.env = {**inherited, **own, **env}
        self.started = []

    def __enter__(self):
        return self

    def __exit__(self, *error):
        for process in self.started:
            process.end_group()
            # Pytest shows this when the test failed.
            print(f"--- {process.args[len(self.program) :]}\n{process.err[-6000:]}")

    def __call__(self, *args, status=0, input="", env=None, timeout=PATIENCE):
        """The finished process. `status=None` accepts any exit status."""
        return self._run([*self.program, *args], status, input, env, timeout)

    def on_terminal(self, terminal, *args):
        """Standard output, of a command whose input and progress are on a terminal."""
        command = [*self.program, *args]
        options = {"cwd": self.workdir, "env": self.env, "timeout": PATIENCE}
        return subprocess.check_output(command, stdin=terminal, stderr=terminal, **options)

    def json(self, *args, **options):
        return json.loads(self(*args, "--json", **options).stdout)

    def python(self, code, *, status=0, env=None, timeout=PATIENCE):
        """Run code against this data folder, with Django set up, and return what it prints."""
        command = [sys.executable, "-c", f"import django; django.setup()\n{code}"]
        env = {"DJANGO_SETTINGS_MODULE": "boss_project.settings", **(env or {})}
        return self._run(command, status, "", env, timeout).stdout.strip()

    def add_channel(self, server, name="main", *options):
        """A trusted channel to a server on loopback. Its smoke call is forgotten."""
        where = ["--protocol", "openai-chat", "--base-url", server.url, "--model", "scripted"]
        self("channel", "add", name, *where, "--trust-reviews", *options)
        server.requests.clear()

    def token(self, scope="owner"):
        name = f"{scope}-{time.monotonic_ns()}"
        return self("token", "create", name, "--scope", scope).stdout.splitlines()[-1]

    def start(self, *args, env=None, **options):
        logs = self.workdir / f"{self.home.name}-{len(self.started)}"
        command = [*self.program, *map(str, args)]
        process = Process(command, logs, cwd=self.workdir, env=self.env | (env or {}), **options)
        self.started.append(process)
        return process

    def up(self, *args, port=0, env=None):
        """`boss up`, once it is ready, with its `url` and its sign-in `link`."""
        server = self.start("up", "--port", port, *args, env=env)
        server.link, server.url = server.wait_for(r"(https?://\S+)/login/\S+(?=\n)").group(0, 1)
        return server

    def api(self, server, scope="owner"):
        """An HTTP client for paths under /boss/v1/."""
        return httpx.Client(
            base_url=f"{server.url}/boss/v1/",
            headers={"Authorization": f"Bearer {self.token(scope)}"},
            timeout=PATIENCE,
            trust_env=False,
        )

    def _run(self, command, status, input, env, timeout):
        done = subprocess.run(
            list(map(str, command)),
            input=input,
            capture_output=True,
            encoding="utf-8",
            cwd=self.workdir,
            env=self.env | (env or {}),
            timeout=timeout,
            check=False,
        )
        assert status in (None, done.returncode), f"{done.returncode}\n{done.stdout}{done.stderr}"
        return done
