"""Records as the API, MCP and `--json` show them. Importing this loads nothing of DRF."""

from typing import Any

from api.documents.plans import describe_draft, describe_plan
from api.documents.tasks import describe_task
from plans.models import Draft, Plan, Task


def plan_document(plan: Plan) -> dict[str, Any]:
    return describe_plan(plan).as_json()


def task_document(task: Task) -> dict[str, Any]:
    return describe_task(task).as_json()


def draft_document(draft: Draft) -> dict[str, Any]:
    return describe_draft(draft).as_json()
