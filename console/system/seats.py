from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from browser_bridge.storage_state import MAX_STATE_BYTES
from console.responses import done
from console.system.standing import seat_rows
from core.audit import OWNER
from core.db import release_connection
from core.phrases import phrase
from core.problems import Refused
from core.texts import accept_choice
from gateway import seat_health, seats
from orchestrator.checkups import request_checkup


def listing(request: HttpRequest) -> HttpResponse:
    return render(request, "console/system/seats.html", {"rows": seat_rows(seats.all_seats())})


def show(request: HttpRequest, seat_id: str) -> HttpResponse:
    seat = seats.find_seat(seat_id)
    picture = seat_health.last_screenshot(seat)
    # The size goes in the picture's URL, so that a live page loads the new one.
    context = {"seat": seat, "row": seat_rows([seat])[0], "picture": len(picture or b"")}
    return render(request, "console/system/seat.html", context)


def sign_in(request: HttpRequest, seat_id: str) -> HttpResponse:
    return render(request, "console/system/sign_in.html", {"seat": seats.find_seat(seat_id)})


def screenshot(request: HttpRequest, seat_id: str) -> HttpResponse:
    if not (picture := seat_health.last_screenshot(seats.find_seat(seat_id))):
        raise Http404
    return HttpResponse(picture, "image/jpeg", headers={"Cache-Control": "private, no-store"})


@require_POST
def test(request: HttpRequest, seat_id: str) -> HttpResponse:
    """It moves to the seat's page, which also ends a live view that would hold the seat."""
    seat = seats.find_seat(seat_id)
    checkup = accept_choice(request.POST.get("checkup", ""), ["seat", "repair", "probe"])
    request_checkup(checkup, seat.id, "browser", actor=OWNER)
    return done(request, go=reverse("console:seat", args=[seat.id]))


def import_state(request: HttpRequest, seat_id: str) -> HttpResponse:
    seat = seats.find_seat(seat_id)
    if request.method != "POST":
        return render(request, "console/system/import.html", {"seat": seat})
    if not (file := request.FILES.get("state")):
        raise Refused("no_file", phrase("Choose the storage state's file."), field="state")
    release_connection()
    seats.import_sign_in(seat, file.read(MAX_STATE_BYTES + 1), actor=OWNER)
    return done(request, _("The sign-in is imported. Test the seat next."))


def reset(request: HttpRequest, seat_id: str) -> HttpResponse:
    seat = seats.find_seat(seat_id)
    if request.method != "POST":
        return render(request, "console/system/reset.html", {"seat": seat})
    release_connection()
    seat_health.reset_seat(seat, actor=OWNER, sign_out=bool(request.POST.get("sign_out")))
    return done(request, _("The seat is reset."))


def remove(request: HttpRequest, seat_id: str) -> HttpResponse:
    seat = seats.find_seat(seat_id)
    if request.method != "POST":
        return render(request, "console/system/remove.html", {"seat": seat})
    seats.remove_seat(seat, actor=OWNER)
    return done(request, _("The seat is removed."), go=reverse("console:seats"))
