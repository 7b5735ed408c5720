"""Makes the OpenAPI document true to the API's errors, files and enums."""

from collections.abc import Collection
from enum import Enum
from typing import Annotated, Any, TypeVar

from ninja import NinjaAPI
from ninja.openapi.schema import OpenAPISchema
from pydantic import BaseModel, GetJsonSchemaHandler
from pydantic.json_schema import JsonSchemaValue
from pydantic_core import CoreSchema

from botfray_webui.api.callers import NoToken

_ERROR_SCHEMA = {
    "title": "Error",
    "type": "object",
    "properties": {"detail": {"type": "string", "description": "What is wrong."}},
    "required": ["detail"],
    "additionalProperties": False,
}
_ERRORS = {
    400: "The request is malformed, or what it asks for cannot be done.",
    401: "The API token is missing, wrong or revoked.",
    403: "You may not do that.",
    404: "There is no such thing.",
    413: "The body is too large.",
    414: "The address is too long.",
    429: "You have reached a quota or a rate limit.",
    503: "The site's database or storage is down.",
}
# These routes can answer 404 although their paths have no parameter.
_LOOKUPS = (
    "/gateway",
    "/replays.tar",
    "/leagues/preview",
    "/leagues",
    "/bots",
    "/bots/remote",
    "/teams",
    "/webhooks",
)


class _InlineEnum:
    @staticmethod
    def __get_pydantic_json_schema__(
        schema: CoreSchema, handler: GetJsonSchemaHandler
    ) -> JsonSchemaValue:
        return dict(handler.resolve_ref_schema(handler(schema)))


_Choice = TypeVar("_Choice", bound=Enum)
# `Inline[Match.Status]` lists an enum's values in the field itself. The document's components go by
# the bare names of classes, so the models' several `Status` enums would overwrite each other there.
Inline = Annotated[_Choice, _InlineEnum]


class DocumentedApi(NinjaAPI):
    """An API whose OpenAPI document lists each route's errors, and whether it needs a token."""

    def get_openapi_schema(self, *arguments: Any, **options: Any) -> OpenAPISchema:
        document = super().get_openapi_schema(*arguments, **options)
        document["components"]["schemas"]["Error"] = _ERROR_SCHEMA
        del document["components"]["securitySchemes"][NoToken.__name__]
        content = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
        for path, operations in document["paths"].items():
            for operation in operations.values():
                # An empty requirement is how OpenAPI says that the token is optional.
                for requirement in operation.get("security", ()):
                    requirement.pop(NoToken.__name__, None)
                for status in _error_statuses(path, operation):
                    error = {"description": _ERRORS[status], "content": content}
                    operation["responses"].setdefault(status, error)
        return document


def _error_statuses(path: str, operation: dict[str, Any]) -> list[int]:
    """Returns the statuses that follow from a route's shape. Middleware gives the first four."""
    statuses = [400, 414, 429, 503]
    if "security" in operation:
        statuses += [401, 403]
    if "{" in path or path.endswith(_LOOKUPS):
        statuses.append(404)
    if "requestBody" in operation:
        statuses.append(413)
    return sorted(statuses)


def sends_file(*content_types: str) -> dict[str, Any]:
    """Returns the `openapi_extra` of a route that answers with a file of one of these types."""
    return {"responses": {200: {"content": {each: {} for each in content_types}}}}


def takes_json(
    model: type[BaseModel], example: dict[str, Any], optional: Collection[str] = ()
) -> dict[str, Any]:
    """Returns the `openapi_extra` of a route whose body is this model.

    Such a route takes any JSON object and leaves the checks to arena, so that the API and the form
    refuse the same things.
    """
    schema = model.model_json_schema(ref_template="#/components/schemas/{model}")
    del schema["$defs"]
    schema["required"] = [key for key in schema["required"] if key not in optional]
    content = {"application/json": {"schema": schema, "example": example}}
    return {"requestBody": {"content": content}}
