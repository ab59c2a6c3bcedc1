from django.contrib import admin

from core.admin_base import ReadOnlyAdmin
from council.models import Council, Declaration, LogEntry, Objection, Round, Seat, Statement


@admin.register(Council)
class CouncilAdmin(ReadOnlyAdmin):
    list_display = ["id", "__str__", "status", "max_rounds", "max_tokens", "created_at", "ended_at"]
    list_filter = ["status", "language"]
    search_fields = ["=id", "=task__id", "question"]


@admin.register(Seat)
class SeatAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "council_id", "failed_probes"]
    list_filter = ["role"]
    search_fields = ["=council__id", "channel__name"]


@admin.register(Round)
class RoundAdmin(ReadOnlyAdmin):
    list_display = ["council_id", "number", "drift", "drift_level", "closed_at"]
    list_filter = ["drift_level", "refutation_demanded"]
    search_fields = ["=council__id", "conclusion"]


@admin.register(Statement)
class StatementAdmin(ReadOnlyAdmin):
    list_display = ["round", "role", "status", "supports", "unexplained_change"]
    list_select_related = ["round"]
    list_filter = ["status", "role"]
    search_fields = ["=round__council__id"]


@admin.register(Objection)
class ObjectionAdmin(ReadOnlyAdmin):
    list_display = ["label", "council_id", "role", "severity", "raised_in", "resolved_in"]
    list_filter = ["severity", "role"]
    search_fields = ["=council__id", "text"]


@admin.register(LogEntry)
class LogEntryAdmin(ReadOnlyAdmin):
    list_display = ["created_at", "council_id", "round", "kind", "__str__"]
    list_filter = ["kind"]
    search_fields = ["=council__id"]


@admin.register(Declaration)
class DeclarationAdmin(ReadOnlyAdmin):
    list_display = ["channel", "version", "reviewed_at"]
    list_select_related = ["channel"]
    list_filter = ["reviewed_at"]
    search_fields = ["channel__name"]
