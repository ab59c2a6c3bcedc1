from django.contrib.auth.decorators import login_not_required
from django.db import Error
from django.http import HttpRequest, JsonResponse
from django.views.decorators.cache import never_cache

from core.audit import last_event_id


@login_not_required
@never_cache
def healthz(request: HttpRequest) -> JsonResponse:
    """Open to anyone, so it says nothing but whether the database answers."""
    try:
        last_event_id()
    except Error:
        return JsonResponse({"status": "unavailable"}, status=503)
    return JsonResponse({"status": "ok"})
