"""Deliverables that are only a reference. Code can check its form, and that the evidence which its
type calls for is attached. Whether the thing itself is right is for the owner to decide.
"""

import re
from collections.abc import Collection, Mapping

from verifiers.expectation import Expectation
from verifiers.judging import judge
from verifiers.reading import Reading
from verifiers.report import Check, Finding, Report, excerpt, finding

VERIFIER, VERSION = "reference", "1"
_NAME = r"[^\s/:@#][^\s:@#]*"

# Each kind of location: its pattern, and an example to show when a reference does not fit.
FORMATS = {
    "image_digest": (
        r"[a-z0-9][a-z0-9._-]*(?::\d+)?(?:/[a-z0-9][a-z0-9._-]*)*(?::\w[\w.-]{0,127})?"
        r"@(?:sha256:[0-9a-f]{64}|sha512:[0-9a-f]{128})",
        "team/app@sha256:<64 hex digits>",
    ),
    "git": (r"(?:[^\s@]+@)?(?:[0-9a-fA-F]{7,64}\.\.)?[0-9a-fA-F]{7,64}", "repository@<commit id>"),
    "database": (rf"{_NAME}[@#]{_NAME}", "shop/orders@0042_add_index"),
    "operation": (r"\w[\w.:/#-]{2,}", "change-2031"),
    "receipt": (r"\w[\w.:/#@=+ -]{2,}", "bank:TX-20931"),
    "url": (r"(?i:https?)://[^\s/?#@:][^\s/?#@]*(?:[/?#]\S*)?", "https://example.org/app"),
}
# The kinds of evidence without which a type cannot be decided on.
REQUIRED_EVIDENCE = {
    "container.image": ("build_origin",),
    "database.change": ("migration", "backup", "rollback"),
    "system.change": ("state_before", "state_after", "rollback"),
    "external.action": ("receipt",),
    "continuous.observation": ("observation_window", "last_run"),
}
_LONGEST = 2_000


def check_format(location: str, reference: str) -> list[Finding]:
    pattern, example = FORMATS[location]
    if len(reference) <= _LONGEST and re.fullmatch(pattern, reference):
        return []
    # The reference is not repeated: a mistaken one is often a connection string with a password.
    return [
        finding(
            "This is not a valid %(location)s reference. Write it like %(example)s, "
            "with no password.",
            code="reference-format",
            location=location.replace("_", " "),
            example=example,
        )
    ]


def missing_evidence(deliverable_type: str, attached: Collection[str]) -> list[Finding]:
    """`attached` holds the kinds of evidence that were really stored with the deliverable."""
    return [
        finding(
            "A deliverable of type %(type)s needs evidence of kind “%(kind)s”. Attach it.",
            code="evidence-missing",
            type=deliverable_type,
            kind=kind,
        )
        for kind in REQUIRED_EVIDENCE.get(deliverable_type, ())
        if kind not in attached
    ]


def verify_reference(
    deliverable_type: str,
    location: str,
    reference: str,
    attached: Collection[str],
    expectations: Mapping[str, Expectation],
) -> Report:
    """Fails, or is unsupported. It never passes, since nothing behind the reference was read."""
    problems = check_format(location, reference)
    facts = {"location": location} | ({} if problems else {"reference": excerpt(reference, 300)})
    problems += missing_evidence(deliverable_type, attached)
    unread = finding(
        "Only the reference's format and the presence of its evidence were checked.",
        code="format-only",
        severity="inconclusive",
    )
    nothing = Reading({"mime": "a reference"})
    checks = {key: Check.of(judge(nothing, each.asked())) for key, each in expectations.items()}
    return Report.of(VERIFIER, VERSION, facts, Check.of(problems or [unread]), checks)
