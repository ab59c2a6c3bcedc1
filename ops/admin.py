from django.contrib import admin

from core.admin_base import ReadOnlyAdmin
from ops.models import ActionRun, Destination


@admin.register(ActionRun)
class ActionRunAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "action", "status", "actor", "summary_text"]
    list_filter = ["status"]


@admin.register(Destination)
class DestinationAdmin(ReadOnlyAdmin):
    list_display = ["name", "kind", "shown_url", "status", "last_sent_at", "last_error_text"]
    exclude = ["sealed_url", "sealed_secret"]
