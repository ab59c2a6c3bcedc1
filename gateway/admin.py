from django.contrib import admin

from core.admin_base import ReadOnlyAdmin
from gateway.models import Budget, Call, Channel


@admin.register(Channel)
class ChannelAdmin(ReadOnlyAdmin):
    list_display = ["name", "protocol", "model", "enabled", "exam_passed", "retired_at"]
    exclude = ["sealed_key"]


@admin.register(Call)
class CallAdmin(ReadOnlyAdmin):
    list_display = ["id", "purpose", "channel", "model", "status", "failure", "tokens", "cost"]
    list_filter = ["status", "channel"]
    list_select_related = ["channel"]
    search_fields = ["=id", "=subject", "=plan"]


@admin.register(Budget)
class BudgetAdmin(ReadOnlyAdmin):
    list_display = ["name", "cap", "spent", "reserved", "closed"]
    search_fields = ["^name"]
