"""What passes between the engine and a verifier's `read` function."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from verifiers import limits
from verifiers.decoding import Decoded, decode
from verifiers.report import Finding, Refused, excerpt, finding

# Takes the value of one expectation key, and yields what is wrong.
KeyCheck = Callable[[Any], Iterable[Finding]]


@dataclass(frozen=True)
class Submitted:
    """A file, and what its owner said about how to read it."""

    path: Path
    name: str
    mime: str
    encoding: str | None = None
    delimiter: str | None = None
    sheet: str | None = None
    header_row: int | None = None
    footer_rows: int | None = None

    def decoded(self) -> Decoded:
        limits.TEXT_BYTES.enforce(self.path.stat().st_size)
        return decode(self.path.read_bytes(), self.encoding)


@dataclass
class Reading:
    """A parsed file. Text, and measures that are not facts, are worked out only when asked for.

    `min_x` and `max_x` are judged on the measure or fact `x`, and the text checks on `text`.
    Any other key needs an entry in `checks`.
    """

    facts: dict[str, Any] = field(default_factory=dict)
    findings: list[Finding] = field(default_factory=list)
    text: Callable[[], str] | None = None
    measures: dict[str, Callable[[], int]] = field(default_factory=dict)
    checks: dict[str, KeyCheck] = field(default_factory=dict)

    def note_encoding(self, encoding: str, guessed: bool) -> None:
        self.facts |= {"encoding": encoding, "encoding_guessed": guessed}
        if guessed:
            self.findings.append(
                finding(
                    "The file does not say how it is encoded, so %(encoding)s was guessed. If its "
                    "text looks wrong, name the encoding in the expectation.",
                    code="encoding-guessed",
                    severity="warning",
                    encoding=encoding,
                )
            )


def damaged(kind: str, reason: object) -> Refused:
    return Refused(
        finding(
            "The file does not open as %(kind)s: it is damaged or cut short (%(reason)s). "
            "Save or upload it again.",
            code="damaged",
            kind=kind,
            reason=excerpt(reason, 160),
        )
    )


@contextmanager
def parsing(kind: str) -> Iterator[None]:
    """Parsers raise nearly anything on a broken file. All of it means that the file is damaged."""
    try:
        yield
    except (Refused, MemoryError, ImportError):
        raise
    except Exception as error:
        raise damaged(kind, str(error) or type(error).__name__) from error
