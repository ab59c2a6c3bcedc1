"""Failures of what the product stands on, in words that say what to do next."""

import errno
import sqlite3

from django.db import DatabaseError, InterfaceError, OperationalError

from core.phrases import phrase
from core.problems import Problem, Unavailable


def explain(error: BaseException) -> Problem | None:
    """The Problem behind an error of the database or the disk; None for any other error."""
    cause = error.__cause__ if isinstance(error, DatabaseError) else error
    sqlite_code = getattr(cause, "sqlite_errorcode", 0) & 0xFF
    detail = str(error).strip().partition("\n")[0]
    if sqlite_code == sqlite3.SQLITE_FULL or getattr(error, "errno", 0) == errno.ENOSPC:
        return Unavailable(
            "disk_full", phrase("The disk is full. Free some space, then try again.")
        )
    if sqlite_code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB):
        return Problem(
            "database_damaged",
            phrase("The database is damaged (%(detail)s). Restore a backup.", detail=detail),
        )
    # SQLite also files plain mistakes in a query under OperationalError.
    if isinstance(error, OperationalError | InterfaceError) and sqlite_code != sqlite3.SQLITE_ERROR:
        return Unavailable(
            "database_unreachable",
            phrase(
                "The database cannot be used (%(detail)s). "
                "Check the data folder, or BOSS_DATABASE_URL and its server.",
                detail=detail,
            ),
        )
    return None
