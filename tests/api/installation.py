"""A real `boss up` with a scripted model, shared by the tests of one module."""

import shutil
from contextlib import contextmanager
from dataclasses import dataclass

import httpx

from tests.support import plans
from tests.support.model_server import ModelServer
from tests.support.processes import Boss, Process


@dataclass
class Installation:
    boss: Boss
    server: Process
    model: ModelServer
    owner: httpx.Client

    def post(self, path, body=None):
        response = self.owner.post(path, json=body)
        assert response.is_success, response.text
        return response.json()

    def settled_task(self, *tasks, **body):
        plan = self.post("plans", {"plan": plans.plan(*tasks), **body})
        return self.owner.get(f"plans/{plan['id']}?wait=80").json()["tasks"][0]


@contextmanager
def installation(migrated_home, folder):
    shutil.copytree(migrated_home, folder / "home")
    with Boss(folder / "home", folder) as boss, ModelServer(plans.Script()) as model:
        server = boss.up()
        with boss.api(server) as owner:
            running = Installation(boss, server, model, owner)
            channel = {"name": "main", "protocol": "openai-chat", "model": "scripted"}
            running.post("channels", channel | {"base_url": model.url, "trust_reviews": True})
            yield running
