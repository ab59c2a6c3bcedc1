from django.contrib import admin

from conversations.models import Message, Source, Topic
from core.admin_base import ReadOnlyAdmin


@admin.register(Topic)
class TopicAdmin(ReadOnlyAdmin):
    list_display = ["title", "status", "active_at"]
    list_filter = ["status"]
    search_fields = ["=id", "title"]


@admin.register(Message)
class MessageAdmin(ReadOnlyAdmin):
    list_display = ["__str__", "topic", "role", "status", "withheld", "created_at"]
    list_filter = ["role", "status", "withheld"]
    list_select_related = ["topic"]
    search_fields = ["=id", "=topic__id"]


@admin.register(Source)
class SourceAdmin(ReadOnlyAdmin):
    list_display = ["label", "kind", "topic", "data_class", "size"]
    list_filter = ["kind", "data_class"]
    list_select_related = ["topic"]
    search_fields = ["label", "=sha256"]
    # A web address may carry a token, and a path says where things are on the host.
    exclude = ["location"]
