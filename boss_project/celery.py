"""The Celery app. Its messages only carry ids, so everything that tracks them is switched off."""

from celery import Celery
from django.conf import settings

_ON_REDIS = bool(settings.BOSS_REDIS_URL)

# No fix-ups: Django's would close SQLite's connection around each task, and import from the
# current folder.
app = Celery("boss", fixups=[], include=["orchestrator.engine.tasks"])
app.conf.update(
    broker_url=settings.BOSS_REDIS_URL.replace("unix://", "redis+socket://") or "memory://here",
    broker_transport=None if _ON_REDIS else "orchestrator.engine.transport:Transport",
    broker_transport_options={
        # The database says what is unfinished, so Redis need not redeliver anything.
        "ack_emulation": False,
        "global_keyprefix": "boss:",
        "socket_timeout": 5,
        "socket_connect_timeout": 2,
        "socket_keepalive": True,
        "max_retries": 0,
    },
    broker_connection_max_retries=None,
    broker_connection_retry_on_startup=True,
    task_publish_retry=False,
    task_default_queue="default",
    task_ignore_result=True,
    worker_enable_remote_control=False,
    worker_disable_rate_limits=True,
    worker_hijack_root_logger=False,
    # In memory there is no other worker to leave a message for, and no limit means no stall.
    worker_prefetch_multiplier=1 if _ON_REDIS else 0,
    worker_timer_precision=0.05,
    beat_schedule={
        "sweep": {"task": "boss.sweep", "schedule": settings.BOSS_SWEEP_SECONDS},
        "chores": {"task": "boss.chores", "schedule": settings.BOSS_SWEEP_SECONDS},
    },
)
app.set_default()
