"""Tells a worker about a job now. Losing or doubling the message is harmless."""

from core import live


def offer(job_id: str, queue: str, delay: float = 0) -> None:
    live.publish({"type": "job", "id": job_id, "queue": queue, "delay": delay})
