"""Ending calls from outside: cancelling them, and giving up those whose caller is gone."""

from functools import partial

from django.utils import timezone

from core import holders
from core.db import after_commit, write
from core.phrases import phrase
from gateway import flights, ledger
from gateway.models import Call, CallStatus, FailureKind

ABANDONED = phrase(
    "The program stopped while this call was in flight, so its outcome is unknown. It is sent "
    "again only if you retry."
)


def cancel_calls(*subjects: str) -> None:
    """Inside write(): stop these subjects' calls in flight, in whichever process they run."""
    sending = Call.objects.filter(status=CallStatus.SENDING, subject__in=subjects)
    if call_ids := list(sending.values_list("id", flat=True)):
        sending.update(cancel_requested=True)
        after_commit(partial(flights.stop_here, call_ids))


def interrupt_abandoned_calls() -> int:
    """For the sweep, before it buries dead holders. Gives the number of calls interrupted."""
    sending = Call.objects.filter(status=CallStatus.SENDING)
    if not any(map(is_abandoned, sending.only("holder", "lease_until"))):
        return 0
    with write():
        # Read again: a lease may have been renewed while this waited for its turn.
        abandoned = [call for call in sending.all() if is_abandoned(call)]
        for call in abandoned:
            ledger.settle(call, ledger.Outcome(None, FailureKind.OUTCOME_UNKNOWN, ABANDONED))
    return len(abandoned)


def is_abandoned(call: Call) -> bool:
    return call.lease_until <= timezone.now() or holders.is_dead(call.holder)
