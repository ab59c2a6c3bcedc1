"""The two ways out. Their libraries are heavy, so each is loaded when it is first used."""

import base64
import hmac
import json
import logging
import re
import time
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from core import vault
from core.phrases import Phrase, phrase, render
from core.problems import Problem, Refused
from gateway.redaction import hide_secrets
from ops.models import Destination
from ops.notifications.notices import Notice

SECRET_PREFIX = "whsec_"
_SECONDS = 20
_MOST_LINES = 10
# The receiver is there, and has rejected this one message.
_REJECTED = (400, 413, 422)


class NotDelivered(Problem):
    http_status = 502

    def __init__(self, reason: Phrase, *, for_good: bool = False) -> None:
        super().__init__("not_delivered", reason)
        self.for_good = for_good


def send(destination: Destination, notices: Sequence[Notice]) -> None:
    url = vault.unseal(destination.sealed_url)
    if destination.kind == Destination.Kind.APPRISE:
        _notify(url, notices)
    else:
        for notice in notices:
            _post(url, vault.unseal(destination.sealed_secret), notice)


def signing_key(secret: str) -> bytes:
    """Standard Webhooks writes a key in base64 after its prefix. Any other text is its own key."""
    if secret.startswith(SECRET_PREFIX):
        return base64.b64decode(secret.removeprefix(SECRET_PREFIX), validate=True)
    return secret.encode()


def apprise_for(url: str) -> Any:
    import apprise

    # Its log lines may quote the address, which is a credential.
    logging.getLogger("apprise").propagate = False
    service = apprise.Apprise.instantiate(url)
    if service is None:
        reason = phrase(
            "Apprise cannot use this address. Write it as its documentation does, such as "
            "feishu://TOKEN, wecombot://KEY or ntfys://HOST/TOPIC."
        )
        raise Refused("bad_destination", reason)
    return apprise.Apprise(service)


def _notify(url: str, notices: Sequence[Notice]) -> None:
    """Notices that fall due together make one message."""
    lines = [f"{notice.summary}\n{notice.link}" for notice in notices[:_MOST_LINES]]
    if more := len(notices[_MOST_LINES:]):
        lines.append(render(phrase("And %(count)s more.", count=more)))
    result = apprise_for(url).notify(
        "\n\n".join(lines), title="AI BOSS", body_format="text", timeout=_SECONDS
    )
    if not result:
        said = next((entry.message for entry in result.logs()), "")
        for part in re.findall(r"[\w-]{6,}", url.partition("://")[2]):
            said = said.replace(part, "…")
        reason = phrase(
            "The service did not take the message. %(said)s Check the address, and test it.",
            said=hide_secrets(said)[:200],
        )
        raise NotDelivered(reason)


def _post(url: str, secret: str, notice: Notice) -> None:
    import httpx2

    body, now = json.dumps(asdict(notice)).encode(), str(int(time.time()))
    signature = hmac.digest(signing_key(secret), f"{notice.id}.{now}.".encode() + body, "sha256")
    headers = {
        "content-type": "application/json",
        "webhook-id": notice.id,
        "webhook-timestamp": now,
        "webhook-signature": f"v1,{base64.b64encode(signature).decode()}",
    }
    try:
        # The answer's body is never read, and no redirect is followed.
        with httpx2.stream("POST", url, content=body, headers=headers, timeout=_SECONDS) as answer:
            status = answer.status_code
    except httpx2.HTTPError as error:
        reason = phrase(
            "The receiver could not be reached (%(cause)s). Check that it runs, and its address.",
            cause=type(error).__name__,
        )
        raise NotDelivered(reason) from None
    if not 200 <= status < 300:
        reason = phrase("The receiver answered %(status)s. It must answer 2xx.", status=status)
        raise NotDelivered(reason, for_good=status in _REJECTED)
