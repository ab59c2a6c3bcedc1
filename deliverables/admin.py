from django.contrib import admin

from core.admin_base import ReadOnlyAdmin
from deliverables.models import Decision, Deliverable, Evidence, Review, VerificationRun


@admin.register(Deliverable)
class DeliverableAdmin(ReadOnlyAdmin):
    list_display = ["id", "name", "version", "type", "status", "origin", "size", "created_at"]
    list_filter = ["status", "origin", "location"]
    search_fields = ["=id", "=task__id", "=sha256", "name"]


@admin.register(Evidence)
class EvidenceAdmin(ReadOnlyAdmin):
    list_display = ["id", "kind", "source", "accessible", "claimed", "created_at"]
    list_filter = ["kind", "claimed", "accessible"]
    search_fields = ["=id", "=task__id", "=sha256", "source"]


@admin.register(VerificationRun)
class VerificationRunAdmin(ReadOnlyAdmin):
    list_display = ["id", "deliverable", "verifier", "status", "milliseconds", "created_at"]
    list_filter = ["created_at"]
    list_select_related = ["deliverable"]
    search_fields = ["=deliverable__id", "=input_sha256", "verifier"]


@admin.register(Review)
class ReviewAdmin(ReadOnlyAdmin):
    list_display = ["id", "task", "status", "model", "trusted", "self_reviewed", "created_at"]
    list_filter = ["status", "trusted", "self_reviewed"]
    list_select_related = ["task"]
    search_fields = ["=task__id", "model"]


@admin.register(Decision)
class DecisionAdmin(ReadOnlyAdmin):
    list_display = ["id", "task", "kind", "actor", "automatic", "created_at"]
    list_filter = ["kind", "automatic"]
    list_select_related = ["task"]
    search_fields = ["=task__id", "actor", "note"]
