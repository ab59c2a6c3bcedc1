from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache

from console.paging import page_of
from console.responses import done
from core.audit import OWNER
from core.db import write
from core.models import Scope, Token
from core.tokens import create_token, revoke_token

SCOPES = {
    Scope.READ: _("Read status and results."),
    Scope.SUBMIT: _("Also submit goals and councils."),
    Scope.DELIVER: _("Also deliver work, which it can never accept."),
    Scope.OWNER: _("Everything that you can do, accepting work included."),
}


def listing(request: HttpRequest) -> HttpResponse:
    page = page_of(request, Token.objects.filter(revoked_at=None))
    rows = [(token, [Scope(scope).label for scope in token.scopes]) for token in page]
    return render(request, "console/system/tokens.html", {"page": page, "rows": rows})


@never_cache
def create(request: HttpRequest) -> HttpResponse:
    if request.method != "POST":
        return render(request, "console/system/new_token.html", {"scopes": SCOPES.items()})
    name, scopes = request.POST.get("name", ""), request.POST.getlist("scopes")
    token, secret = create_token(name, scopes, actor=OWNER)
    return render(request, "console/system/secret.html", {"name": token.name, "secret": secret})


def revoke(request: HttpRequest, token_id: str) -> HttpResponse:
    """By id, so that an old page cannot revoke a newer token of the same name."""
    if request.method != "POST":
        token = Token.find(token_id, revoked_at=None)
        return render(request, "console/system/revoke.html", {"token": token})
    with write():
        revoke_token(Token.find(token_id, revoked_at=None).name, actor=OWNER)
    return done(request, gettext("The token is revoked."))
