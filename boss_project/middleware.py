"""What holds for every HTTP request and response."""

from django.http import HttpRequest, HttpResponse, HttpResponseBadRequest
from django.utils.deprecation import MiddlewareMixin
from django.utils.translation import gettext as _

from boss_project.hosts import is_known_host

POLICY = (
    "default-src 'self'; img-src 'self' data:; object-src 'none'; base-uri 'none'; "
    "form-action 'self'; frame-ancestors 'none'"
)


class KnownHosts(MiddlewareMixin):
    def process_request(self, request: HttpRequest) -> HttpResponse | None:
        if is_known_host(request.get_host()):
            return None
        advice = _(
            "AI BOSS does not answer to this host name. "
            "Set BOSS_PUBLIC_URL to this address, or add the name to BOSS_HOST_NAMES."
        )
        return HttpResponseBadRequest(advice, content_type="text/plain; charset=utf-8")


class ContentPolicy(MiddlewareMixin):
    """No inline script or style, and nothing from elsewhere. A view may set its own policy."""

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        response.headers.setdefault("Content-Security-Policy", POLICY)
        return response
