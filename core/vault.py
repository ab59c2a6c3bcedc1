"""Encrypts credentials with a key file that lives outside the database."""

import base64
import hashlib
from contextlib import suppress
from functools import cache
from pathlib import Path

from cryptography.fernet import Fernet, InvalidToken
from django.conf import settings

from core.home import read_key
from core.phrases import phrase
from core.problems import Problem


def seal(secret: str) -> str:
    return _cipher(settings.BOSS_KEY_FILE).encrypt(secret.encode()).decode()


def unseal(sealed: str) -> str:
    # Only sealing creates the key file: a worker that was given none must not invent its own.
    if settings.BOSS_KEY_FILE.exists():
        with suppress(InvalidToken):
            return _cipher(settings.BOSS_KEY_FILE).decrypt(sealed.encode()).decode()
    raise Problem(
        "key_unreadable",
        phrase("A stored key was sealed with another key file. Enter the key again."),
    )


@cache
def _cipher(key_file: Path) -> Fernet:
    return Fernet(base64.urlsafe_b64encode(hashlib.sha256(read_key(key_file).encode()).digest()))
