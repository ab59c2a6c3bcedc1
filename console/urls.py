"""Each workspace keeps its own URLs. All their names are under `console:`."""

from django.urls import include, path

from console import shell

app_name = "console"
urlpatterns = [
    path("appearance", shell.choose_appearance, name="appearance"),
    path("", include("console.access.urls")),
    path("", include("console.start.urls")),
    path("", include("console.conversation.urls")),
    path("", include("console.tasks.urls")),
    path("", include("console.deliverables.urls")),
    path("", include("console.councils.urls")),
    path("", include("console.memories.urls")),
    path("", include("console.system.urls")),
]
