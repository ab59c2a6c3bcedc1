"""URLs whose views are imported by their first request, so that an idle server stays small."""

from typing import Any

from django.http import HttpRequest
from django.urls import URLPattern, path
from django.utils.module_loading import import_string


def deferred(route: str, view: str, name: str) -> URLPattern:
    """`view` is a dotted path under `console`. It always needs the owner's sign-in."""

    def load(request: HttpRequest, **arguments: Any) -> Any:
        return import_string(f"console.{view}")(request, **arguments)

    return path(route, load, name=name)
