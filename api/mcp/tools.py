"""Which operations are tools. None confirms, controls or accepts, whatever the token's scope."""

import inspect
from dataclasses import dataclass, field
from typing import Any, Literal

from django.db.models import Q

from api.callers import Caller
from api.documents.tasks import TaskDocument
from api.mcp import tabs
from api.operation import Operation, reads
from api.operations import (
    capabilities,
    councils,
    deliverables,
    deliveries,
    drafts,
    plans,
    seats,
    sources,
    system,
    tasks,
    verifying,
)
from api.paging import Filters, Page
from core.models import Scope
from core.phrases import phrase
from core.problems import NotFound, Refused
from core.texts import storable
from deliverables.policy import MAX_REWORKS
from gateway.schemas import schema_of
from plans.models import Task


@dataclass(frozen=True)
class Tool:
    operation: Operation
    # The argument that takes the place of the id in the operation's path.
    id_name: str = ""
    defaults: dict[str, Any] = field(default_factory=dict)

    @property
    def name(self) -> str:
        return self.operation.function.__name__

    @property
    def description(self) -> str:
        return inspect.getdoc(self.operation.function) or ""

    @property
    def is_read_only(self) -> bool:
        return self.operation.shows is None or self.operation.scope == Scope.READ

    @property
    def schema(self) -> dict[str, Any]:
        schema = schema_of(self.operation.takes)
        schema.pop("description", None)
        if self.id_name:
            schema["properties"] = {self.id_name: {"type": "string"}} | schema["properties"]
            schema["required"] = [self.id_name, *schema.get("required", [])]
        return schema

    def call(self, caller: Caller, arguments: dict[str, Any]) -> dict[str, Any]:
        caller.require(self.operation.scope)
        arguments = self.defaults | arguments
        path = {"id": self._take_id(arguments)} if self.id_name else {}
        given = self.operation.takes.parse(arguments)
        if self.operation.shows:
            key = getattr(given, "client_request_id", None)
            return dict(self.operation.write(caller, given, key, **path)[1])
        return dict(self.operation.read(caller, given, **path).as_json())

    def _take_id(self, arguments: dict[str, Any]) -> str:
        id = arguments.pop(self.id_name if self.id_name in arguments else "id", None)
        if not isinstance(id, str):
            raise Refused("bad_request", phrase("Give %(name)s, as text.", name=self.id_name))
        return storable(id)


class WaitingFilters(Filters):
    order: Literal["newest", "oldest"] = "oldest"
    plan_id: tasks.PlanId = None


@reads
def list_waiting_tasks(query: WaitingFilters) -> Page[TaskDocument]:
    """List the tasks that wait for you to deliver, or to deliver a correction.

    Each has its goal, its `expected` file names, its criteria and any findings so far.
    """
    correctable = Q(status=Task.Status.REWORK_CLARIFICATION, reworks__lt=MAX_REWORKS)
    waiting = Task.objects.filter(Q(status=Task.Status.WAITING_TOOL) | correctable, outside=True)
    return tasks.task_page(waiting, query)


TOOLS = (
    Tool(drafts.submit_goal),
    Tool(drafts.replace_draft, "draft_id"),
    Tool(drafts.get_draft, "draft_id"),
    Tool(sources.upload_source),
    Tool(capabilities.list_capabilities),
    Tool(system.get_status),
    Tool(plans.list_plans, defaults={"limit": 10}),
    Tool(plans.get_plan, "plan_id"),
    Tool(tasks.get_task, "task_id"),
    Tool(list_waiting_tasks, defaults={"limit": 10}),
    # An agent nearly always wants the findings, and would otherwise have to ask again.
    Tool(deliveries.deliver, "task_id", {"wait": 30}),
    Tool(deliverables.preview_deliverable, "deliverable_id"),
    Tool(verifying.verify_file),
    Tool(councils.start_council),
    Tool(councils.get_council, "council_id"),
    Tool(seats.list_seats),
    Tool(tabs.spawn_role_tabs),
    Tool(tabs.distribute_prompt),
    Tool(tabs.wait_generation_complete),
    Tool(tabs.fetch_role_result),
)


def find_tool(name: str) -> Tool:
    for tool in TOOLS:
        if tool.name == name:
            return tool
    reason = phrase(
        "There is no tool %(name)s. Confirming and accepting are the owner's, in the console.",
        name=name[:80],
    )
    raise NotFound("no_such_tool", reason)
