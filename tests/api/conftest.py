import json

import pytest
from django.test import Client

from core.tokens import create_token
from tests.support import plans
from tests.support.jobs import run_due_jobs


class Api:
    """The API in the test's own process, as a token with one scope. No job runs by itself."""

    def __init__(self, scope, name=None):
        _, self.secret = create_token(name or scope, [scope], actor="owner")
        self.client = Client(headers={"Authorization": f"Bearer {self.secret}"})

    def send(self, method, path, body=None, status=None, **headers):
        data = b"" if body is None else body if isinstance(body, bytes) else json.dumps(body)
        kind = headers.pop("content_type", "application/json")
        headers = {name.replace("_", "-"): value for name, value in headers.items()}
        address = path if path.startswith(("/", "http")) else f"/boss/v1/{path}"
        return _checked(self.client.generic(method, address, data, kind, headers=headers), status)

    def get(self, path, status=200, **headers):
        return self.send("GET", path, None, status, **headers).json()

    def post(self, path, body=None, status=None, **headers):
        return self.send("POST", path, body, status or range(200, 300), **headers).json()

    def upload(self, path, form, status=None, **headers):
        response = self.client.post(f"/boss/v1/{path}", form, headers=headers)
        return _checked(response, status or range(200, 300)).json()

    def run(self, *tasks, **body):
        """Create a plan, run it until nothing is due, and give its first task."""
        plan = self.post("plans", {"plan": plans.plan(*tasks), **body})
        run_due_jobs()
        return self.get(f"plans/{plan['id']}")["tasks"][0]

    def settled(self, task):
        run_due_jobs()
        return self.get(f"tasks/{task['id']}")


def _checked(response, status):
    allowed = [status] if isinstance(status, int) else status
    assert allowed is None or response.status_code in allowed, response.getvalue()
    return response


@pytest.fixture
def owner(transactional_db):
    return Api("owner")


@pytest.fixture
def agent(transactional_db):
    return Api("deliver")


@pytest.fixture
def submitter(transactional_db):
    return Api("submit")
