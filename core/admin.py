from django.contrib import admin

from core.admin_base import ReadOnlyAdmin
from core.models import Event, Job, LoginLink, Reply, StoredPreference, Token


@admin.register(Event)
class EventAdmin(ReadOnlyAdmin):
    list_display = ["id", "at", "kind", "actor", "subject"]
    search_fields = ["subject__exact"]


@admin.register(Job)
class JobAdmin(ReadOnlyAdmin):
    list_display = ["id", "queue", "due_at", "holder", "lease_until", "failures"]


@admin.register(Token)
class TokenAdmin(ReadOnlyAdmin):
    list_display = ["name", "scopes", "created_at", "last_used_at", "revoked_at"]
    exclude = ["secret_hash"]


@admin.register(LoginLink)
class LoginLinkAdmin(ReadOnlyAdmin):
    list_display = ["id", "created_at", "expires_at", "used_at"]
    exclude = ["secret_hash"]


@admin.register(Reply)
class ReplyAdmin(ReadOnlyAdmin):
    list_display = ["key", "status", "created_at"]
    # A stored answer may hold a signed link.
    exclude = ["body"]


@admin.register(StoredPreference)
class StoredPreferenceAdmin(ReadOnlyAdmin):
    list_display = ["name"]
