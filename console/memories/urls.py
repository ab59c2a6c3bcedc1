from console.deferred import deferred

_MEMORY = "memory/<str:memory_id>"
urlpatterns = [
    deferred("memory", "memories.views.listing", "memories"),
    deferred("memory/new", "memories.actions.add", "add-memory"),
    deferred("memory/history", "memories.history.topics", "history"),
    deferred("memory/history/<str:topic_id>", "memories.history.topic", "topic-history"),
    deferred("memory/history/<str:topic_id>/vectors", "memories.history.vectors", "vectors"),
    deferred("memory/manifests", "memories.manifests.listing", "manifests"),
    deferred("memory/manifests/<str:manifest_id>", "memories.manifests.show", "manifest"),
    deferred(_MEMORY, "memories.views.show", "memory"),
    deferred(f"{_MEMORY}/confirm", "memories.actions.confirm", "confirm-memory"),
    deferred(f"{_MEMORY}/edit", "memories.actions.edit", "edit-memory"),
    deferred(f"{_MEMORY}/supersede", "memories.actions.supersede", "supersede-memory"),
    deferred(f"{_MEMORY}/delete", "memories.actions.delete", "delete-memory"),
]
