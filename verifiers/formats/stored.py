"""A file of a kind that nothing here can open."""

from verifiers.reading import Reading, Submitted
from verifiers.report import finding


def read(file: Submitted) -> Reading:
    unread = finding(
        "No verifier reads %(mime)s, so only its size, hash and type are known.",
        code="no-verifier",
        severity="inconclusive",
        mime=file.mime,
    )
    return Reading(findings=[unread])
