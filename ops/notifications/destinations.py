"""Adding, changing and testing the places that notifications go to."""

import base64
import secrets
from collections.abc import Sequence
from contextlib import suppress

from django.conf import settings
from django.utils import timezone, translation

from core import audit, jobs, vault
from core.address import base_url
from core.db import release_connection, write
from core.ids import new_id
from core.phrases import phrase, render
from core.problems import Conflict, Refused
from core.texts import accept_choice, accept_text
from ops.models import Destination, Occasion
from ops.notifications import senders
from ops.notifications.due import NOTIFY_JOB
from ops.notifications.notices import Notice

MAX_DESTINATIONS = 50
_SHORTEST_KEY = 16


def add_destination(
    name: str,
    kind: str,
    url: str,
    *,
    actor: str,
    events: Sequence[str] = (),
    secret: str = "",
    language: str = "en",
) -> tuple[Destination, str]:
    """With no `events`, it hears of all. The text is a webhook's secret, to be shown once."""
    destination, secret = prepare_destination(name, kind, url, events, secret, language)
    save_destination(destination, actor=actor)
    return destination, secret


def prepare_destination(
    name: str, kind: str, url: str, events: Sequence[str], secret: str, language: str
) -> tuple[Destination, str]:
    """The slow half, outside write(): Apprise takes a second to load."""
    url = accept_text(url, phrase("address"), limit=2000)
    if accept_choice(kind, Destination.Kind.values) == Destination.Kind.WEBHOOK:
        shown, secret = _origin(url), _accept_secret(secret)
    else:
        senders.apprise_for(url)
        # Many services carry their token where a host would be.
        shown, secret = url.partition("://")[0][:40] + "://…", ""
    destination = Destination(
        name=accept_text(name, phrase("name"), limit=80),
        kind=kind,
        sealed_url=vault.seal(url),
        sealed_secret=vault.seal(secret) if secret else "",
        shown_url=shown,
        events=_accept_events(events),
        language=accept_choice(language, [code for code, _ in settings.LANGUAGES]),
    )
    return destination, secret


@write()
def save_destination(destination: Destination, *, actor: str) -> None:
    if Destination.objects.filter(name=destination.name).exists():
        reason = phrase("There is already a destination of this name. Choose another.")
        raise Conflict("name_taken", reason)
    if Destination.objects.count() >= MAX_DESTINATIONS:
        reason = phrase("The limit is %(limit)s destinations. Remove one.", limit=MAX_DESTINATIONS)
        raise Refused("too_many", reason)
    destination.cursor = audit.last_event_id()
    destination.save()
    audit.record("destination.added", destination.id, actor=actor, name=destination.name)


@write()
def change_destination(
    destination: Destination,
    *,
    actor: str,
    enabled: bool | None = None,
    events: Sequence[str] | None = None,
) -> None:
    row = Destination.objects.filter(id=destination.id)
    if events is not None:
        row.update(events=_accept_events(events))
    if enabled is not None:
        # What happened while it was off is not told afterwards.
        changed = row.exclude(enabled=enabled)
        if changed.update(enabled=enabled, cursor=audit.last_event_id(), failures=0):
            jobs.revoke(NOTIFY_JOB, destination.id)
    destination.refresh_from_db()
    audit.record("destination.changed", destination.id, actor=actor, name=destination.name)


@write()
def remove_destination(destination: Destination, *, actor: str) -> None:
    Destination.objects.filter(id=destination.id).delete()
    jobs.revoke(NOTIFY_JOB, destination.id)
    audit.record("destination.removed", destination.id, actor=actor, name=destination.name)


def send_test(destination: Destination, *, actor: str) -> None:
    """Slow work, outside write(). Raises a Problem that says why nothing arrived."""
    release_connection()
    with translation.override(destination.language):
        summary = render(phrase("This is a test. Notifications will arrive here."))
        now, link = timezone.now(), f"{base_url()}/system"
        senders.send(destination, [Notice(new_id(), "test", now.isoformat(), summary, link)])
    with write():
        Destination.objects.filter(id=destination.id).update(last_sent_at=now, last_error={})
        audit.record("destination.tested", destination.id, actor=actor, name=destination.name)
        if destination.failures:
            # It works again, so what is waiting need not sit out its delay.
            jobs.schedule(NOTIFY_JOB, destination.id, "default")


def _accept_events(events: Sequence[str]) -> list[str]:
    return sorted({accept_choice(each, Occasion.values) for each in events or Occasion.values})


def _origin(url: str) -> str:
    import httpx2

    with suppress(httpx2.InvalidURL, ValueError):
        parsed = httpx2.URL(url)
        if parsed.scheme in ("http", "https") and parsed.host and (parsed.port or 0) < 2**16:
            return f"{parsed.scheme}://{parsed.netloc.decode()}"[:290] + "/…"
    raise Refused("bad_destination", phrase("Give the webhook's http:// or https:// address."))


def _accept_secret(secret: str) -> str:
    secret = accept_text(secret, phrase("secret"), limit=200, required=False)
    if not secret:
        return senders.SECRET_PREFIX + base64.b64encode(secrets.token_bytes(32)).decode()
    with suppress(ValueError):
        if len(senders.signing_key(secret)) >= _SHORTEST_KEY:
            return secret
    reason = phrase("A secret needs at least 16 characters, or whsec_ and 16 bytes in base64.")
    raise Refused("bad_secret", reason)
