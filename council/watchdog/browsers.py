"""Browser memory: a council's idle pages are closed when the browsers grow too large."""

from django.db import connection

from core.db import write
from core.phrases import phrase
from council import web_seats
from council.models import Council
from council.watchdog.stopping import log


def watch_browsers(councils: list[Council]) -> None:
    try:
        for council in councils:
            _watch(council)
    finally:
        connection.close()


def _watch(council: Council) -> None:
    seats = [seat for seat in council.seats.select_related("channel") if seat.declaration["web"]]
    megabytes = web_seats.browser_megabytes() if seats else 0
    if megabytes <= council.thresholds.browser_memory_mb * len(seats):
        return
    web_seats.release([seat.channel for seat in seats])
    with write():
        if not council.log.filter(kind="memory", round=council.rounds.count()).exists():
            text = phrase(
                "The browsers held %(size)s MB, so idle pages were closed.", size=megabytes
            )
            log(council, "memory", text)
