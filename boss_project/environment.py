"""Reads the BOSS_* variables. A bad value is refused by name, and is never echoed if secret."""

import os
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import dj_database_url
from django.core.exceptions import ImproperlyConfigured

from core.home import open_home


def home() -> Path:
    try:
        return open_home()
    except OSError as error:
        raise ImproperlyConfigured(
            f"The data folder {error.filename} cannot be used: {error.strerror}. "
            "Set BOSS_HOME to a folder that you own."
        ) from error


def number(name: str, default: float, least: float, most: float) -> float:
    text = os.environ.get(name) or default
    try:
        if least <= float(text) <= most:
            return float(text)
    except ValueError:
        pass
    raise ImproperlyConfigured(f"{name} is {text!r}. Give a number from {least:g} to {most:g}.")


def choice(name: str, *choices: str) -> str:
    """The first choice is the default."""
    text = os.environ.get(name, "").upper() or choices[0]
    if text not in choices:
        raise ImproperlyConfigured(f"{name} is {text!r}. Give one of {', '.join(choices)}.")
    return text


def url(name: str, schemes: tuple[str, ...], example: str) -> str:
    text = os.environ.get(name, "").strip()
    try:
        parts = urlsplit(text)
        if not text or (parts.scheme in schemes and "://" in text and parts.port != 0):
            return text
    except ValueError:
        pass
    raise ImproperlyConfigured(
        f"{name} is not a URL like {example}. Percent-encode any @, / or # in a password."
    )


def public_url() -> str:
    text = url("BOSS_PUBLIC_URL", ("http", "https"), "https://boss.example.org")
    parts = urlsplit(text)
    extras = parts.path.strip("/") or parts.query or parts.fragment or parts.username
    if text and (extras or not parts.hostname):
        raise ImproperlyConfigured(
            "BOSS_PUBLIC_URL must be a scheme, a host and perhaps a port, such as "
            "https://boss.example.org. Serving under a path is not supported."
        )
    # As browsers write it in the Origin header.
    default_port = ":443" if parts.scheme == "https" else ":80"
    return text and f"{parts.scheme}://{parts.netloc.lower().removesuffix(default_port)}"


def database(data_folder: Path) -> dict[str, Any]:
    schemes = ("postgres", "postgresql", "sqlite")
    text = url("BOSS_DATABASE_URL", schemes, "postgresql://user:password@host/boss")
    chosen: dict[str, Any] = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": data_folder / "boss.sqlite3",
    }
    if text:
        chosen = dict(dj_database_url.parse(text))
    if chosen["NAME"] in ("", ":memory:"):
        raise ImproperlyConfigured("BOSS_DATABASE_URL must end with the database's name.")
    if chosen["ENGINE"].endswith("sqlite3"):
        chosen["OPTIONS"] = {
            "transaction_mode": "IMMEDIATE",
            "timeout": 30,
            # FULL, because NORMAL can lose a budget reservation on power loss.
            "init_command": "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL",
        }
        return chosen
    given = chosen.get("OPTIONS", {})
    chosen["CONN_HEALTH_CHECKS"] = True
    chosen["OPTIONS"] = {
        "connect_timeout": 5,
        **given,
        # The pool's retries slow down until reconnect_timeout; a short one keeps them prompt.
        "pool": {"min_size": 1, "max_size": 16, "reconnect_timeout": 5},
        # A frozen worker must not keep the writers' turn.
        "options": f"-c idle_in_transaction_session_timeout=20s {given.get('options', '')}",
    }
    return chosen
