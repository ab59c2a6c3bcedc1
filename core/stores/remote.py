"""What the remote stores share: their setting, their layout, their errors and downloading."""

import re
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import parse_qsl, unquote, urlsplit

from core.phrases import Phrase, phrase
from core.problems import Refused, Unavailable
from core.stores import Area
from core.stores.folder import disk_errors

CONNECT_SECONDS = 10
READ_SECONDS = 120

BLOB_NAME = re.compile(r"[0-9a-f]{64}")


@dataclass(frozen=True)
class StorageUrl:
    """BOSS_STORAGE_URL taken apart, so that the credentials never travel with an address."""

    scheme: str
    host: str
    folder: str
    options: dict[str, str]
    user: str = field(repr=False)
    password: str = field(repr=False)

    @classmethod
    def parse(cls, text: str) -> Self:
        # An unescaped / ? or # in a password ends the host early, and would put the rest of the
        # password in a path. So any @ after the host is refused, and no message repeats the URL.
        try:
            url = urlsplit(text.strip())
            sound = bool(url.hostname) and url.port != 0
        except ValueError:
            sound = False
        if not sound or url.fragment or "@" in url.path + url.query:
            raise bad_setting(
                phrase(
                    "Write scheme://user:password@host/folder, with / as %(slash)s, # as %(hash)s, "
                    "? as %(query)s and @ as %(at)s inside a name or password.",
                    slash="%2F",
                    hash="%23",
                    query="%3F",
                    at="%40",
                )
            )
        return cls(
            scheme=url.scheme,
            host=url.netloc.rpartition("@")[2],
            folder=unquote(url.path).strip("/"),
            options=dict(parse_qsl(url.query)),
            user=unquote(url.username or ""),
            password=unquote(url.password or ""),
        )

    def allow_options(self, *names: str) -> None:
        if self.options.keys() - set(names):
            raise bad_setting(phrase("Its options can be: %(names)s.", names=list(names)))

    def path(self, area: Area, sha256: str) -> str:
        return f"{self.folder}/{blob_path(area, sha256)}".lstrip("/")


def blob_path(area: Area, sha256: str) -> str:
    return f"{area}/{sha256[:2]}/{sha256}"


def bad_setting(advice: Phrase) -> Refused:
    reason = phrase("BOSS_STORAGE_URL is not understood. %(advice)s", advice=advice)
    return Refused("bad_storage_url", reason)


def unavailable(host: str, cause: str) -> Unavailable:
    reason = phrase(
        "The storage at %(host)s is unavailable: %(cause)s. "
        "Check that it is running and has space, and the address and credentials in "
        "BOSS_STORAGE_URL, then try again.",
        host=host,
        cause=cause,
    )
    return Unavailable("storage_unavailable", reason)


@contextmanager
def downloaded(chunks: Iterable[bytes], scratch: Path) -> Iterator[Path]:
    """The chunks as a file in `scratch`, removed afterwards. The system's /tmp may be memory."""
    with ExitStack() as stack:
        with disk_errors():
            scratch.mkdir(parents=True, exist_ok=True)
            file = stack.enter_context(tempfile.NamedTemporaryFile(dir=scratch))
            file.writelines(chunks)
            file.flush()
        yield Path(file.name)
