"""The numbers that a council is judged by. Each council keeps the ones that it started with."""

from dataclasses import dataclass

from council.measures.likeness import Likeness


@dataclass(frozen=True)
class Thresholds:
    mild_drift: float = 0.4
    severe_drift: float = 0.6
    edit_distance: float = 0.15
    divergence: float = 0.2
    # Failed independence probes that stop the council.
    probe_failures: int = 3
    # For each web seat.
    browser_memory_mb: int = 800
    # How long a worker that holds the council may go without a heartbeat.
    silence_seconds: float = 120
    # How long a rate-limited seat is waited for, in one round.
    rate_limit_seconds: float = 900
    # Past this, a call that neither answers nor fails is taken for a hung worker.
    turn_seconds: float = 4 * 3600

    def too_alike(self, likeness: Likeness) -> bool:
        if likeness.brief:
            return likeness.edit_distance == 0
        return (
            likeness.edit_distance <= self.edit_distance or likeness.divergence <= self.divergence
        )
