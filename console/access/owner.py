"""The one account. Only a one-time link creates it, and guesses at its password are rationed."""

import math
from datetime import timedelta

from django.contrib.auth.hashers import make_password
from django.contrib.auth.models import User
from django.utils import timezone

from core import audit, tokens
from core.db import write
from core.models import Event
from core.phrases import phrase
from core.problems import Forbidden, Refused

USERNAME = "owner"
MIN_PASSWORD, MAX_PASSWORD = 10, 1000
GUESSES, GUESS_WINDOW = 10, timedelta(minutes=15)
_SUBJECT, _TRIED, _SIGNED_IN = "sign-in", "password.tried", "owner.signed_in"


class Throttled(Refused):
    http_status = 429


@write()
def owner_by_link(secret: str) -> User:
    if not tokens.redeem_login_secret(secret):
        reason = phrase(
            "This link was used, or is over an hour old. Run `boss login-link` for a new one."
        )
        raise Forbidden("link_spent", reason)
    defaults = {"is_staff": True, "is_superuser": True, "password": make_password(None)}
    owner, _ = User.objects.get_or_create(username=USERNAME, defaults=defaults)
    audit.record(_SIGNED_IN, _SUBJECT, actor=audit.OWNER, by="link")
    return owner


def owner_by_password(password: str) -> User:
    _count_a_guess()
    owner = User.objects.filter(username=USERNAME, is_active=True).first()
    if owner is None or not owner.check_password(password):
        reason = phrase("That is not the password. Try again, or run `boss login-link`.")
        raise Forbidden("wrong_password", reason)
    with write():
        audit.record(_SIGNED_IN, _SUBJECT, actor=audit.OWNER, by="password")
    return owner


def set_password(owner: User, password: str) -> None:
    """Every other session ends, because a session is tied to the password's hash."""
    owner.set_password(password)
    with write():
        owner.save(update_fields=["password"])
        audit.record("password.set", USERNAME, actor=audit.OWNER)


@write()
def _count_a_guess() -> None:
    """Counted before it is checked, so that guesses made at once cannot share a turn.

    The count is for all addresses together: behind a proxy they are all the same anyway.
    """
    latest = list(Event.objects.filter(subject=_SUBJECT).order_by("-id")[:GUESSES])
    if len(latest) == GUESSES and all(event.kind == _TRIED for event in latest):
        wait = latest[-1].at + GUESS_WINDOW - timezone.now()
        if wait > timedelta(0):
            reason = phrase(
                "Too many wrong passwords. Wait %(minutes)s min, or run `boss login-link`.",
                minutes=math.ceil(wait.total_seconds() / 60),
            )
            raise Throttled("throttled", reason)
    audit.record(_TRIED, _SUBJECT, actor="visitor")
