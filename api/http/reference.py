"""The API's own description, for a token or for the owner's signed-in browser."""

from functools import cache
from typing import Any

from django.http import HttpResponse
from django.shortcuts import render
from rest_framework.request import Request
from rest_framework.response import Response

from api.http.views import ApiView


class ReferenceView(ApiView):
    schema = None

    def check_permissions(self, request: Request) -> None:
        if not self.signed_in:
            super().check_permissions(request)

    def perform_authentication(self, request: Request) -> None:
        # Before DRF puts its own idea of the user in that place.
        self.signed_in = request._request.user.is_authenticated


class SchemaView(ReferenceView):
    def get(self, request: Request) -> Response:
        return Response(_openapi())


class DocsView(ReferenceView):
    def get(self, request: Request) -> HttpResponse:
        return render(request._request, "api/docs.html")


@cache
def _openapi() -> Any:
    from drf_spectacular.generators import SchemaGenerator  # Large, and seldom needed.

    return SchemaGenerator(urlconf="api.urls").get_schema(public=True)  # type: ignore[no-untyped-call]
