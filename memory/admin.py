from django.contrib import admin

from core.admin_base import ReadOnlyAdmin
from memory.models import Manifest, Memory, Summary


@admin.register(Memory)
class MemoryAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "kind", "status", "revision", "data_class", "confirmed_by", "uses"]
    list_filter = ["status", "kind", "data_class"]
    search_fields = ["=id", "text"]


@admin.register(Summary)
class SummaryAdmin(ReadOnlyAdmin):
    list_display = ["topic", "version", "messages", "created_at"]
    list_select_related = ["topic"]


@admin.register(Manifest)
class ManifestAdmin(ReadOnlyAdmin):
    list_display = ["id", "purpose", "channel", "tokens", "data_class", "created_at"]
    search_fields = ["=id", "=subject", "=topic_id"]
