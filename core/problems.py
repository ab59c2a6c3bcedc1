"""Errors that a user can act on. Each interface maps them once, by their class."""

from typing import Any

from core.phrases import Phrase, render


class Problem(Exception):
    """Its phrase names the cause and the next step; its code is stable for programs."""

    http_status = 500
    exit_status = 1

    def __init__(self, code: str, reason: Phrase, **details: Any) -> None:
        super().__init__(code)
        self.code = code
        self.reason = reason
        self.details = details

    def __str__(self) -> str:
        return render(self.reason)


class Refused(Problem):
    """The input is wrong, or past a limit."""

    http_status = 400
    exit_status = 2


class Forbidden(Refused):
    http_status = 403


class NotFound(Refused):
    http_status = 404


class Conflict(Refused):
    """The request does not fit the present state."""

    http_status = 409


class Unavailable(Problem):
    """Something that the work needs is down. Trying again later may help."""

    http_status = 503


class Wait(Unavailable):
    """Nothing was done, and nothing is wrong: try again after `seconds`."""

    def __init__(self, code: str, reason: Phrase, seconds: float, **details: Any) -> None:
        super().__init__(code, reason, **details)
        self.seconds = seconds
