"""What every page has around it: the workspaces, the language and the theme."""

from dataclasses import dataclass
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.utils.functional import SimpleLazyObject
from django.utils.translation import gettext_lazy as _
from django.views.decorators.http import require_POST

from deliverables.actions import inbox

THEME_COOKIE = "boss_theme"
THEMES = {"auto": _("System theme"), "light": _("Light"), "dark": _("Dark")}
_A_YEAR = 365 * 24 * 3600


@dataclass(frozen=True)
class Workspace:
    label: Any
    icon: str
    # Typed after `g`.
    key: str
    # The first is its home. A page under any of them belongs to it.
    paths: tuple[str, ...]


WORKSPACES = (
    Workspace(_("Conversation"), "chat", "c", ("/", "/topics", "/start")),
    Workspace(_("Tasks"), "tasks", "t", ("/tasks", "/plans")),
    Workspace(_("Deliverables"), "file", "d", ("/deliverables", "/evidence")),
    Workspace(_("Councils"), "council", "o", ("/councils",)),
    Workspace(_("Memory"), "memory", "m", ("/memory",)),
    Workspace(_("System"), "system", "s", ("/system", "/channels", "/password")),
)


def context(request: HttpRequest) -> dict[str, Any]:
    section = "/" + request.path.split("/")[1]
    theme = request.COOKIES.get(THEME_COOKIE)
    return {
        "shell": {
            "workspaces": WORKSPACES,
            "current": next((each for each in WORKSPACES if section in each.paths), None),
            "theme": theme if theme in THEMES else "auto",
            "themes": THEMES.items(),
            "languages": settings.LANGUAGES,
            "pending": SimpleLazyObject(lambda: inbox().count()),
        }
    }


@login_not_required
@require_POST
def choose_appearance(request: HttpRequest) -> HttpResponse:
    response = HttpResponse(status=204, headers={"HX-Refresh": "true"})
    cookies = {
        "theme": (THEME_COOKIE, set(THEMES)),
        "language": (settings.LANGUAGE_COOKIE_NAME, set(dict(settings.LANGUAGES))),
    }
    for name, (cookie, choices) in cookies.items():
        if (value := request.POST.get(name, "")) in choices:
            response.set_cookie(cookie, value, _A_YEAR, httponly=True, samesite="Lax")
    return response
