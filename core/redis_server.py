"""The Redis server of a scaled-out installation. It holds nothing that cannot be lost."""

from functools import cache
from typing import TYPE_CHECKING

from django.conf import settings

from core.phrases import phrase
from core.problems import Refused, Unavailable

if TYPE_CHECKING:
    from redis import Redis


def redis_client() -> "Redis":
    return _connect(settings.BOSS_REDIS_URL)


def require_redis() -> None:
    if not settings.BOSS_REDIS_URL:
        reason = phrase("This is for scaling out. Set BOSS_REDIS_URL, or just run `boss up`.")
        raise Refused("redis_needed", reason)
    try:
        redis_client().ping()
    except Exception as error:
        reason = phrase(
            "Redis cannot be reached (%(detail)s). Start it, or correct BOSS_REDIS_URL.",
            detail=str(error),
        )
        raise Unavailable("redis_unreachable", reason) from error


@cache
def _connect(url: str) -> "Redis":
    # Imported here: the default way to run has no Redis, and should not pay for it.
    from redis import Redis
    from redis.backoff import NoBackoff
    from redis.retry import Retry

    return Redis.from_url(
        url,
        socket_timeout=2,
        socket_connect_timeout=2,
        health_check_interval=20,
        retry=Retry(NoBackoff(), 1),
    )
