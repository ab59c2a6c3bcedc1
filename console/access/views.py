import time
from typing import Any, cast

from django import forms
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.models import User
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.utils.translation import gettext_lazy as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from console.access import owner
from console.responses import done, valid
from core.problems import Refused

# Whoever has just come in by link may have forgotten the password, so is not asked for it.
_LINK_TRUSTED_SECONDS = 900
_LINKED_AT = "linked_at"


def _password(label: Any, autocomplete: str, **options: Any) -> forms.CharField:
    widget = forms.PasswordInput({"autocomplete": autocomplete})
    return forms.CharField(
        label=label, widget=widget, strip=False, max_length=owner.MAX_PASSWORD, **options
    )


class SignInForm(forms.Form):
    password = _password(_("Password"), "current-password")


class PasswordForm(forms.Form):
    current = _password(_("Current password"), "current-password")
    password = _password(
        _("New password"),
        "new-password",
        min_length=owner.MIN_PASSWORD,
        help_text=_("At least 10 characters."),
    )
    again = _password(_("The same again"), "new-password")

    def clean(self) -> None:
        if not self.errors and self.cleaned_data["password"] != self.cleaned_data["again"]:
            self.add_error("again", _("The two passwords differ."))


@login_not_required
@never_cache
def by_link(request: HttpRequest, secret: str) -> HttpResponse:
    """Only a POST spends the link, so a previewer's GET or HEAD does not. The page sends one."""
    if request.method != "POST":
        return render(request, "console/access/link.html")
    try:
        user = owner.owner_by_link(secret)
    except Refused as refused:
        return redirect("/") if request.user.is_authenticated else _sign_in_page(request, refused)
    auth.login(request, user)
    request.session[_LINKED_AT] = time.time()
    return redirect("/" if user.has_usable_password() else "console:password")


@login_not_required
@never_cache
def by_password(request: HttpRequest) -> HttpResponse:
    if request.method == "POST":
        try:
            password = valid(SignInForm(request.POST))["password"]
            auth.login(request, owner.owner_by_password(password))
        except Refused as refused:
            return _sign_in_page(request, refused)
    if not request.user.is_authenticated:
        return _sign_in_page(request)
    wanted = request.GET.get("next", "")
    ours = wanted.startswith("/") and url_has_allowed_host_and_scheme(wanted, None)
    # Admin sends anyone who is not staff back here.
    looping = wanted.startswith("/admin") and not request.user.is_staff
    return redirect(wanted if ours and not looping else "/")


@never_cache
def password(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    form = PasswordForm(request.POST if request.method == "POST" else None)
    just_linked = time.time() - request.session.get(_LINKED_AT, 0) < _LINK_TRUSTED_SECONDS
    if just_linked or not user.has_usable_password():
        del form.fields["current"]
    if not form.is_bound:
        context = {"form": form, "first": not user.has_usable_password()}
        return render(request, "console/access/password.html", context)
    values = valid(form)
    if "current" in values:
        owner.owner_by_password(values["current"])
    owner.set_password(user, values["password"])
    auth.update_session_auth_hash(request, user)
    return done(request, str(_("The password is set.")), go="/")


@require_POST
def sign_out(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("console:sign-in")


def _sign_in_page(request: HttpRequest, refused: Refused | None = None) -> HttpResponse:
    context = {"form": SignInForm(), "problem": str(refused or "")}
    status = refused.http_status if refused else 200
    return render(request, "console/access/sign_in.html", context, status=status)
