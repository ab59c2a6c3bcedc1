"""The ways in which a caller can hand over a file, or name a source."""

import base64
import binascii
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Annotated, ClassVar

from django.core.files import File
from pydantic import Field, InstanceOf
from pydantic.json_schema import SkipJsonSchema

from api.callers import Caller
from api.inputs import Body, Input, named
from conversations.sources import STORED_PREFIX, Sources, numbered, stage_sources
from core import blobs
from core.phrases import phrase
from core.problems import Refused

Uploads = SkipJsonSchema[list[InstanceOf[File]]]  # type: ignore[type-arg]
SourceList = Annotated[
    dict[str, str] | list[str],
    Field(description="Web addresses, or `source:ID` for uploads: a list, or a map from your ids."),
]


@dataclass(frozen=True)
class Incoming:
    name: str
    chunks: Iterable[bytes]
    # It came as JSON text, so its encoding is known to be UTF-8.
    is_text: bool = False


class Content(Input):
    name: Annotated[str, named("name", "filename", max_length=255)] = ""
    content: Annotated[str | None, named("content", "text", description="The file as text.")] = None
    content_base64: str | None = Field(None, description="The file's bytes, in Base64.")

    def inline(self) -> list[Incoming]:
        files = []
        if self.content is not None:
            files.append(Incoming(self.name, [self.content.encode()], is_text=True))
        if self.content_base64 is not None:
            files.append(Incoming(self.name, [_decode(self.content_base64)]))
        return files


class FileBody(Content, Body):
    UPLOADS: ClassVar[tuple[str, ...]] = ("file",)

    path: str | None = Field(None, description="A file on the server, where that is allowed.")
    file: Annotated[Uploads, named("file", "files")] = []

    def files(self, caller: Caller) -> list[Incoming]:
        files = self.inline()
        files += [Incoming(self.name or each.name or "", each.chunks()) for each in self.file]
        if self.path is not None:
            path = caller.local_path(self.path)
            files.append(Incoming(self.name or path.name, _read(path, self.path)))
        return files

    def one_file(self, caller: Caller) -> Incoming:
        files = self.files(caller)
        if len(files) != 1 or not files[0].name:
            reason = phrase(
                "Send one file: as the multipart field `file`, or as `name` with one of `content`, "
                "`content_base64` and `path`."
            )
            raise Refused("one_file_needed", reason)
        return files[0]


def stage(
    caller: Caller, listed: Mapping[str, str] | list[str], taken: Iterable[str] = ()
) -> Sources:
    """Slow. `taken` holds the ids that a listed source must not be given."""
    sources = numbered(listed, taken) if isinstance(listed, list) else listed
    return stage_sources(
        {key: _place(caller, each) for key, each in sources.items()}, folder=caller.files
    )


def _place(caller: Caller, value: str) -> str:
    value = value.strip()
    scheme, found, _ = value.partition("://")
    if value.startswith(STORED_PREFIX) or (found and scheme.isascii() and scheme.isalpha()):
        return value
    return str(caller.local_path(value))


def _decode(text: str) -> bytes:
    try:
        return base64.b64decode("".join(text.split()), validate=True)
    except (binascii.Error, ValueError):
        reason = phrase("content_base64 is not Base64. Encode the bytes again, with padding.")
        raise Refused("bad_base64", reason) from None


def _read(path: Path, as_named: str) -> Iterator[bytes]:
    try:
        if not path.is_file():
            raise OSError
        blobs.require_size(path.stat().st_size)
        with path.open("rb") as file:
            yield from iter(partial(file.read, 1024**2), b"")
    except OSError:
        reason = phrase("%(name)s is not a regular file that can be read.", name=as_named[:200])
        raise Refused("bad_path", reason) from None
