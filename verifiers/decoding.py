"""Bytes to text, saying which encoding was used and whether it was a guess."""

import codecs
from dataclasses import dataclass

from verifiers.report import Refused, finding

_MARKED = (codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)


@dataclass(frozen=True)
class Decoded:
    text: str
    encoding: str
    guessed: bool


def decode(data: bytes, encoding: str | None = None) -> Decoded:
    """Decode strictly, or raise Refused (a ValueError). A byte order mark is dropped."""
    guessed = False
    if encoding is None and is_utf8(data):
        encoding = "utf-8"
    elif encoding is None:
        import chardet  # Loading its models takes longer than the whole of a usual check.

        encoding = chardet.detect(data, prefer_superset=True, max_bytes=len(data))["encoding"]
        guessed = not data.startswith(_MARKED)
    if encoding is None:
        raise Refused(finding("This is binary data, not text.", code="wrong-type"))
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        raise Refused(
            finding(
                "Line %(line)s is not valid %(encoding)s, so the file is cut short or in another "
                "encoding. Save it as UTF-8, or name its encoding in the expectation.",
                code="encoding",
                line=data.count(b"\n", 0, getattr(error, "start", 0)) + 1,
                encoding=encoding,
            )
        ) from None
    return Decoded(text.removeprefix("\ufeff"), codecs.lookup(encoding).name, guessed)


def is_utf8(data: bytes) -> bool:
    """Text that is valid UTF-8 is no guess. With NULs it is UTF-16 or binary, though valid."""
    try:
        return b"\0" not in data and (data.isascii() or bool(data.decode()))
    except UnicodeDecodeError:
        return False
