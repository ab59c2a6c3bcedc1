from django.http import HttpRequest
from django.utils.deprecation import MiddlewareMixin

PREFIX = "boss/v1/"
MCP_PATH = "mcp"


class ApiUrls(MiddlewareMixin):
    """The API has a URLconf of its own, so a server that gets no API request never loads DRF."""

    def process_request(self, request: HttpRequest) -> None:
        if request.path_info.split("/")[1:2] in (["boss"], [MCP_PATH]):
            request.urlconf = "api.urls"
