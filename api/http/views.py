"""The one view behind every path: authenticate, check the scope, parse, and run the operation."""

import math
from typing import Any

from django.core.exceptions import SuspiciousOperation
from django.http import HttpResponseBase
from django.urls import URLPattern, path
from rest_framework.parsers import MultiPartParser
from rest_framework.renderers import JSONRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.utils.urls import replace_query_param
from rest_framework.views import APIView

from api import problems
from api.callers import Caller
from api.http import requests
from api.http.middleware import PREFIX
from api.operation import Operation
from api.paging import Page
from core.phrases import phrase
from core.problems import NotFound, Refused, Wait


class ApiView(APIView):
    """Nothing answers without a token, and every error is problem+json."""

    authentication_classes = [requests.BearerTokens]
    permission_classes = []
    parser_classes = [requests.StrictJson, MultiPartParser]
    renderer_classes = [JSONRenderer]
    content_negotiation_class = requests.AlwaysJson
    metadata_class = None

    @property
    def caller(self) -> Caller:
        if not isinstance(self.request.auth, Caller):
            reason = phrase(
                "Send a valid token in the header Authorization: Bearer TOKEN. "
                "`boss token create NAME --scope SCOPE` makes one."
            )
            raise problems.Unauthorized("token_needed", reason)
        return self.request.auth

    def check_permissions(self, request: Request) -> None:
        self.caller.require("read")

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        reason = phrase("This path takes: %(methods)s.", methods=self.allowed_methods)
        raise problems.WrongMethod("method_not_allowed", reason)

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, SuspiciousOperation):
            exc = Refused("bad_request", phrase("The request is malformed: %(why)s", why=str(exc)))
        problem = problems.describe_problem(exc)
        response = Response(problem, problem["status"], content_type=problems.MEDIA_TYPE)
        if isinstance(exc, problems.Unauthorized):
            response["WWW-Authenticate"] = "Bearer"
        if isinstance(exc, Wait):
            response["Retry-After"] = math.ceil(exc.seconds)
        return response

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        response.headers.setdefault("Cache-Control", "no-store")
        return super().finalize_response(request, response, *args, **kwargs)


class OperationView(ApiView):
    operations: dict[str, Operation] = {}

    def get(self, request: Request, **parts: str) -> HttpResponseBase:
        operation = self.operations["get"]
        self.caller.require(operation.scope)
        query = requests.query_of(request, operation.takes)
        result = operation.read(self.caller, query, request=request._request, **parts)
        if isinstance(result, HttpResponseBase):
            return result
        if isinstance(result, Page) and result.next_cursor:
            here = request.build_absolute_uri()
            result.next = replace_query_param(here, "cursor", result.next_cursor)
        return Response(result.as_json())

    def post(self, request: Request, **parts: str) -> Response:
        operation = self.operations[str(request.method).lower()]
        self.caller.require(operation.scope)
        body = requests.body_of(request, operation.takes)
        key = requests.idempotency_key(request, body)
        status, document = operation.write(self.caller, body, key, **parts)
        return Response(document, status)

    put = patch = delete = post


class NoSuchPath(ApiView):
    schema = None

    def http_method_not_allowed(self, request: Any, *args: Any, **kwargs: Any) -> Any:
        reason = phrase(
            "There is no such path. Paths have no trailing slash, and /boss/v1/openapi.json "
            "lists them."
        )
        raise NotFound("no_such_path", reason)


def route(pattern: str, **operations: Operation) -> URLPattern:
    """For example route("plans", get=list_plans, post=create_plan)."""
    methods = [*operations, *(["head"] if "get" in operations else [])]
    view = OperationView.as_view(operations=operations, http_method_names=methods)
    return path(PREFIX + pattern.replace("<", "<str:"), view)
