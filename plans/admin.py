from collections.abc import Callable

from django.contrib import admin, messages
from django.db.models import QuerySet
from django.http import HttpRequest
from django.utils.translation import gettext_lazy as _

from core import audit
from core.admin_base import ReadOnlyAdmin
from core.problems import Problem
from plans import control
from plans.models import Criterion, Dependency, Draft, Plan, PlanContract, Run, Task


def _for_each(
    request: HttpRequest, chosen: QuerySet[Task] | QuerySet[Plan], service: Callable[..., object]
) -> None:
    for record in chosen:
        try:
            service(record.pk, actor=audit.OWNER)
        except Problem as problem:
            messages.error(request, str(problem))
        else:
            messages.success(request, _("Done: %(name)s") % {"name": record})


@admin.register(Draft)
class DraftAdmin(ReadOnlyAdmin):
    list_display = ["id", "__str__", "status", "channel", "created_at"]
    list_filter = ["status"]
    list_select_related = ["channel"]
    search_fields = ["=id", "goal"]


@admin.register(Plan)
class PlanAdmin(ReadOnlyAdmin):
    list_display = ["id", "__str__", "status", "profile", "created_at"]
    list_filter = ["status"]
    search_fields = ["=id", "goal"]
    actions = ["cancel"]

    @admin.action(description=_("Cancel"))
    def cancel(self, request: HttpRequest, chosen: QuerySet[Plan]) -> None:
        _for_each(request, chosen, control.cancel_plan)


@admin.register(PlanContract)
class PlanContractAdmin(ReadOnlyAdmin):
    list_display = ["plan_id", "sha256"]
    search_fields = ["=plan__id", "=sha256"]


@admin.register(Task)
class TaskAdmin(ReadOnlyAdmin):
    list_display = ["id", "title", "status", "capability", "risk", "revision", "updated_at"]
    list_filter = ["status", "risk"]
    search_fields = ["=id", "=plan__id", "title"]
    actions = ["pause", "resume", "retry", "cancel"]

    @admin.action(description=_("Pause"))
    def pause(self, request: HttpRequest, chosen: QuerySet[Task]) -> None:
        _for_each(request, chosen, control.pause_task)

    @admin.action(description=_("Resume"))
    def resume(self, request: HttpRequest, chosen: QuerySet[Task]) -> None:
        _for_each(request, chosen, control.resume_task)

    @admin.action(description=_("Retry"))
    def retry(self, request: HttpRequest, chosen: QuerySet[Task]) -> None:
        _for_each(request, chosen, control.retry_task)

    @admin.action(description=_("Cancel"))
    def cancel(self, request: HttpRequest, chosen: QuerySet[Task]) -> None:
        _for_each(request, chosen, control.cancel_task)


@admin.register(Dependency)
class DependencyAdmin(ReadOnlyAdmin):
    list_display = ["id", "parent", "child"]
    list_select_related = ["parent", "child"]
    search_fields = ["=parent__id", "=child__id"]


@admin.register(Criterion)
class CriterionAdmin(ReadOnlyAdmin):
    list_display = ["id", "__str__", "method", "required", "version", "superseded"]
    list_filter = ["method", "required", "superseded"]
    search_fields = ["=task__id", "text"]


@admin.register(Run)
class RunAdmin(ReadOnlyAdmin):
    list_display = ["id", "task", "attempt", "channel", "worker", "outcome", "ended_at"]
    list_filter = ["channel"]
    list_select_related = ["task", "channel"]
    search_fields = ["=task__id", "worker"]
