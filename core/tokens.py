"""API tokens and one-time sign-in links. Only their hashes are stored."""

import hashlib
import secrets
from collections.abc import Sequence
from datetime import timedelta

from django.utils import timezone

from core import audit
from core.db import write
from core.models import LoginLink, Scope, Token
from core.phrases import phrase
from core.problems import Conflict, NotFound, Refused
from core.texts import storable

LINK_LIFETIME = timedelta(hours=1)
_USE_NOTED_EVERY = timedelta(minutes=10)
_MAX_NAME = 80


@write()
def create_token(name: str, scopes: Sequence[str], *, actor: str) -> tuple[Token, str]:
    name = name.strip()
    if not (name.isprintable() and 0 < len(name) <= _MAX_NAME):
        raise Refused("bad_name", phrase("Give the token a name of 1 to 80 characters."))
    if not scopes or not set(scopes) <= set(Scope.values):
        raise Refused("bad_scope", phrase("Choose scopes from: %(all)s.", all=Scope.values))
    if Token.objects.filter(name=name, revoked_at=None).exists():
        raise Conflict(
            "name_taken",
            phrase("A token is already named %(name)s. Revoke it, or pick a new name.", name=name),
        )
    secret = f"boss_{secrets.token_urlsafe(32)}"
    token = Token.objects.create(name=name, scopes=sorted(set(scopes)), secret_hash=_hash(secret))
    audit.record("token.created", token.id, actor=actor, name=name, scopes=token.scopes)
    return token, secret


@write()
def revoke_token(name: str, *, actor: str) -> None:
    name = storable(name.strip())
    token = Token.objects.filter(name=name, revoked_at=None).first()
    if token is None:
        raise NotFound("not_found", phrase("No token in use is named %(name)s.", name=name))
    Token.objects.filter(id=token.id).update(revoked_at=timezone.now())
    audit.record("token.revoked", token.id, actor=actor, name=name)


def authenticate_token(secret: str) -> Token | None:
    token = Token.objects.filter(secret_hash=_hash(secret), revoked_at=None).first()
    now = timezone.now()
    if token and (token.last_used_at is None or now - token.last_used_at > _USE_NOTED_EVERY):
        with write():
            Token.objects.filter(id=token.id).update(last_used_at=now)
    return token


@write()
def create_login_secret() -> str:
    secret = secrets.token_urlsafe(32)
    link = LoginLink.objects.create(
        secret_hash=_hash(secret), expires_at=timezone.now() + LINK_LIFETIME
    )
    audit.record("login_link.created", link.id, actor=audit.OWNER)
    return secret


@write()
def redeem_login_secret(secret: str) -> bool:
    now = timezone.now()
    unused = LoginLink.objects.filter(secret_hash=_hash(secret), used_at=None, expires_at__gt=now)
    return bool(unused.update(used_at=now))


def _hash(secret: str) -> str:
    return hashlib.sha256(secret.encode()).hexdigest()
