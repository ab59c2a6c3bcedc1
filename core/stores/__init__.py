"""Where blobs live. A store moves whole files; core.blobs does the hashing."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from typing import Literal, Protocol

Area = Literal["temporary", "long-term"]


@dataclass(frozen=True)
class Access:
    """Where a user finds a blob without going through the console. It holds no credential."""

    address: str
    path: str


class Store(Protocol):
    """Every method raises core.problems.Unavailable when the store is down or full."""

    def put(self, area: Area, sha256: str, file: Path) -> None:
        """Store the file whole or not at all, replacing any copy. The file may be consumed."""

    def fetch(self, area: Area, sha256: str) -> AbstractContextManager[Path]:
        """The stored bytes as a local file. Raises FileNotFoundError when they are absent."""

    def keep(self, sha256: str) -> None:
        """Move a blob to the long-term area. Doing it twice is harmless."""

    def delete_temporary(self, sha256: str) -> None: ...

    def list(self, area: Area) -> Iterator[tuple[str, datetime]]:
        """Each blob's hash, and when it was stored."""

    def access(self, area: Area, sha256: str) -> Access | None: ...
