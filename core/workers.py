"""Which workers are running, and asking one to stop or resume taking jobs."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from django.conf import settings

from core import holders, live
from core.locks import run_folder
from core.redis_server import redis_client

ANNOUNCE_SECONDS = 2
_KEY = "boss:worker:"


@dataclass(frozen=True)
class Worker:
    id: str
    host: str
    pid: int
    queues: list[str]
    drained: bool


def running_workers() -> list[Worker]:
    if settings.BOSS_REDIS_URL:
        redis = redis_client()
        cards = [redis.get(key) for key in sorted(redis.scan_iter(f"{_KEY}*", count=1000))]
        return [Worker(**json.loads(card)) for card in cards if card]
    try:
        worker = Worker(**json.loads(_card().read_text()))
    except (FileNotFoundError, ValueError):
        return []
    return [worker] if holders.is_alive(worker.id) else []


def set_drained(worker_id: str, drained: bool) -> None:
    """A hint: running_workers() shows when it has taken effect. A restart also resumes."""
    live.publish({"type": "drain", "worker": worker_id, "drained": drained})


def announce(worker: Worker) -> None:
    card = json.dumps(asdict(worker))
    if settings.BOSS_REDIS_URL:
        redis_client().set(_KEY + worker.id, card, ex=3 * ANNOUNCE_SECONDS)
    elif running_workers() != [worker]:
        # Only on a change, so that an idle NAS can let its disks sleep.
        _card().write_text(card)


def withdraw(worker_id: str) -> None:
    if settings.BOSS_REDIS_URL:
        redis_client().delete(_KEY + worker_id)
    else:
        _card().unlink(missing_ok=True)


def _card() -> Path:
    return run_folder() / "worker.json"
