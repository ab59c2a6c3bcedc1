"""Facts about a certificate that the fetch has already verified."""

from base64 import b64encode
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

from cryptography.hazmat.primitives.serialization import Encoding, PublicFormat
from cryptography.x509 import load_der_x509_certificate


def describe(der: bytes) -> dict[str, Any]:
    certificate = load_der_x509_certificate(der)
    expires = certificate.not_valid_after_utc
    return {
        "subject": certificate.subject.rfc4514_string(),
        "issuer": certificate.issuer.rfc4514_string(),
        "expires": expires.isoformat(),
        "days_left": (expires - datetime.now(UTC)).days,
        "sha256": sha256(der).hexdigest(),
    }


def key_fingerprint(der: bytes) -> str:
    """The form in which Chromium is told to trust one key."""
    key = load_der_x509_certificate(der).public_key()
    info = key.public_bytes(Encoding.DER, PublicFormat.SubjectPublicKeyInfo)
    return b64encode(sha256(info).digest()).decode()
