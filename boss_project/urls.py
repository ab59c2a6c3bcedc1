from django.conf import settings
from django.contrib import admin
from django.contrib.auth.decorators import login_not_required
from django.urls import path
from django.views.generic import RedirectView

from boss_project.health import healthz

# Admin's own form would be a second way to guess the password, and an unthrottled one.
to_sign_in = login_not_required(RedirectView.as_view(url=settings.LOGIN_URL, query_string=True))

urlpatterns = [
    path("healthz", healthz),
    path("admin/login/", to_sign_in),
    path("admin/", admin.site.urls),
    # Not include(), which imports at once: a server that nobody has opened need not hold the pages.
    path("", ("console.urls", "console", "console")),
]
