"""The OpenAPI document is read from the operations, so it cannot drift from them."""

import inspect
from typing import Any

from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.openapi import AutoSchema
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, OpenApiResponse, PolymorphicProxySerializer

from api import problems
from api.http.middleware import PREFIX
from api.http.requests import MAX_KEY, BearerTokens
from api.operation import Operation
from gateway.schemas import schema_of

_KEY = OpenApiParameter(
    "Idempotency-Key",
    {"type": "string", "minLength": 1, "maxLength": MAX_KEY},
    OpenApiParameter.HEADER,
    description="The same as `client_request_id` in the body.",
)
_FILES = {"type": "array", "items": {"type": "string", "format": "binary"}}


class BearerScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = BearerTokens
    name = "token"

    def get_security_definition(self, auto_schema: AutoSchema) -> dict[str, Any]:
        return {"type": "http", "scheme": "bearer"}


class OperationSchema(AutoSchema):
    @property
    def operation(self) -> Operation:
        found: Operation = self.view.operations[self.method.lower()]  # type: ignore[attr-defined]
        return found

    def get_operation_id(self) -> str:
        return self.operation.function.__name__

    def get_tags(self) -> list[str]:
        return [self.path.removeprefix(f"/{PREFIX}").partition("/")[0]]

    def get_summary(self) -> str:
        return (inspect.getdoc(self.operation.function) or "").partition("\n")[0]

    def get_description(self) -> str:  # type: ignore[override]
        more = (inspect.getdoc(self.operation.function) or "").partition("\n")[2]
        return f"{more}\n\nScope: `{self.operation.scope}`.".strip()

    def get_override_parameters(self) -> list[Any]:
        if self.operation.shows:
            return [_KEY]
        schema = schema_of(self.operation.takes)
        required = schema.get("required", ())
        return [
            OpenApiParameter(
                name, each, required=name in required, description=each.pop("description", "")
            )
            for name, each in schema["properties"].items()
        ]

    def get_request_serializer(self) -> Any:
        model = self.operation.takes
        bodies: dict[str, Any] = {"application/json": model}
        if model.UPLOADS:
            form = schema_of(model)
            form["properties"] = {
                name: each for name, each in form["properties"].items() if _fits_a_form(each)
            } | dict.fromkeys(model.UPLOADS, _FILES)
            bodies["multipart/form-data"] = form
        return bodies

    def get_response_serializers(self) -> Any:
        operation = self.operation
        gives = OpenApiTypes.BINARY if operation.media else operation.gives
        if either := getattr(gives, "__args__", None):
            gives = PolymorphicProxySerializer(self.get_operation_id(), list(either), None)
        problem = OpenApiResponse(problems.ProblemDocument, "The cause, and the next step.")
        return {
            (operation.status, operation.media or "application/json"): gives,
            ("4XX", problems.MEDIA_TYPE): problem,
            ("5XX", problems.MEDIA_TYPE): problem,
        }

    def _is_list_view(self, serializer: Any = None) -> bool:
        # A page is a document like any other here.
        return False


def _fits_a_form(schema: dict[str, Any]) -> bool:
    return schema.get("type") in ("string", "integer", "number", "boolean")
