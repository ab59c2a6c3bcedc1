"""The package, installed outside the checkout as a user would."""

import json
import os
import shutil
import site
import subprocess
import sys
from pathlib import Path

import httpx
import pytest

from tests.support import plans
from tests.support.model_server import ModelServer
from tests.support.paths import ROOT
from tests.support.processes import Boss, Process


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def clone(tmp_path):
    """A repository of the working tree as it is now, uncommitted changes included."""
    folder = tmp_path / "clone"
    listed = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(ROOT / name, folder / name)
    run("git", "init", "-q", cwd=folder)
    run("git", "add", "-A", cwd=folder)
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    run("git", *author, "commit", "-qm", "Snapshot", cwd=folder)
    return folder


def check_installation(program, tmp_path):
    with Boss(tmp_path / "home", tmp_path, [program], PYTHONPATH="") as boss:
        server = boss.up()
        with httpx.Client(trust_env=False, follow_redirects=True, timeout=60) as client:
            assert client.get(f"{server.url}/healthz").status_code == 200
            for asset in (ROOT / "static").rglob("*.css"):
                url = f"{server.url}/{asset.relative_to(ROOT)}"
                assert client.get(url).content == asset.read_bytes()
        assert server.stop() == 0
        with ModelServer(plans.Script()) as model:
            where = ["--protocol", "openai-chat", "--base-url", model.url, "--model", "scripted"]
            boss("channel", "add", "scripted", *where, "--trust-reviews")
            plan = boss.json("run", "--yes", "--out", "out", "Write a backup guide")
        assert plan["status"] == "completed"
        assert (tmp_path / "out" / "guide.md").read_text().strip()


def test_a_wheel_runs_outside_the_checkout(clone, tmp_path):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path / "dist", clone)
    shutil.rmtree(clone)
    venv = tmp_path / "venv"
    run(sys.executable, "-m", "venv", "--without-pip", venv)
    pip = [sys.executable, "-m", "pip", "--python", venv / "bin/python"]
    run(*pip, "install", "--no-deps", *(tmp_path / "dist").iterdir())
    # The libraries are borrowed, for speed. A .pth file does not lend the checkout along with them.
    [packages] = venv.glob("lib/*/site-packages")
    (packages / "libraries.pth").write_text("\n".join(site.getsitepackages()))
    check_installation(venv / "bin/boss", tmp_path)


@pytest.mark.slow
@pytest.mark.timeout(1500)
def test_a_git_url_installs_with_all_that_it_needs(clone, tmp_path):
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(tmp_path / "venv/bin/pip", "install", f"git+{clone.as_uri()}")
    shutil.rmtree(clone)
    check_installation(tmp_path / "venv/bin/boss", tmp_path)


@pytest.mark.slow
@pytest.mark.timeout(1500)
def test_two_first_runs_of_a_fresh_clone_both_print_clean_json(clone, tmp_path):
    command = [clone / "scripts/boss", "token", "list", "--json"]
    env = {**os.environ, "BOSS_HOME": str(tmp_path / "home")}
    runs = [Process(command, tmp_path / name, env=env, cwd=tmp_path) for name in "ab"]
    for process in runs:
        assert process.wait() == 0, process.err
        assert json.loads(process.out) == []
    assert sum("Installing" in process.err for process in runs) == 1
    check_installation(Path(command[0]), tmp_path)
