"""Blobs on a WebDAV server (RFC 4918): Nextcloud, Cloudreve, or a NAS's own."""

import threading
import uuid
from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager, suppress
from datetime import UTC, datetime
from email.utils import parsedate_to_datetime
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import httpx2
from defusedxml import ElementTree

from core.problems import Unavailable
from core.stores import Access, Area, remote

SCHEMES = {"http": "http", "https": "https", "webdav": "http", "webdavs": "https"}

_ASK_MODIFIED = b'<propfind xmlns="DAV:"><prop><getlastmodified/></prop></propfind>'
_MADE_OR_PRESENT = (201, 405)


class WebDavStore:
    def __init__(self, url: remote.StorageUrl, scratch: Path) -> None:
        url.allow_options("public")
        self._url = url
        self._scratch = scratch
        self._origin = f"{SCHEMES[url.scheme]}://{url.host}"
        self._root = f"{self._origin}/{quote(url.folder)}".rstrip("/")
        self._client = httpx2.Client(
            auth=(url.user, url.password) if url.user else None,
            verify=httpx2.create_ssl_context(),
            timeout=httpx2.Timeout(remote.READ_SECONDS, connect=remote.CONNECT_SECONDS),
            trust_env=False,
        )
        # A server replaces a file by deleting it first. Our own threads must not see that gap.
        self._renaming = threading.RLock()

    def put(self, area: Area, sha256: str, file: Path) -> None:
        # Many servers keep the half of an interrupted PUT, so it gets its real name afterwards.
        partial = f"incoming/{uuid.uuid4().hex}"
        self._make_folder("incoming")
        try:
            with file.open("rb") as content:
                self._ask("PUT", partial, (200, 201, 204), content=content)
            if not self._move(partial, remote.blob_path(area, sha256)):
                raise remote.unavailable(self._url.host, "MOVE 404")
        except Unavailable:
            with suppress(Unavailable):
                self._delete(partial)
            raise

    def fetch(self, area: Area, sha256: str) -> AbstractContextManager[Path]:
        return remote.downloaded(self._chunks(remote.blob_path(area, sha256)), self._scratch)

    def keep(self, sha256: str) -> None:
        temporary = remote.blob_path("temporary", sha256)
        kept = remote.blob_path("long-term", sha256)
        with self._renaming:
            if self._exists(kept) or (self._exists(temporary) and self._move(temporary, kept)):
                return
        if not self._exists(kept):  # another process may just have kept it
            self._make_folder("")
            raise FileNotFoundError(sha256)

    def delete_temporary(self, sha256: str) -> None:
        self._delete(remote.blob_path("temporary", sha256))

    def list(self, area: Area) -> Iterator[tuple[str, datetime]]:
        # One level at a time: servers commonly forbid "Depth: infinity".
        self._make_folder("")
        for shard, _ in self._children(area):
            if len(shard) == 2:
                entries = self._children(f"{area}/{shard}")
                yield from (entry for entry in entries if remote.BLOB_NAME.fullmatch(entry[0]))

    def access(self, area: Area, sha256: str) -> Access | None:
        return Access(self._url.options.get("public", self._origin), self._url.path(area, sha256))

    def _chunks(self, path: str) -> Iterator[bytes]:
        request = self._client.build_request("GET", f"{self._root}/{path}")
        with self._errors():
            with self._renaming:
                # Cloudreve can redirect to its own backend. Credentials stay with their origin.
                response = self._send(request, stream=True, follow_redirects=True)
            with closing(response):
                if self._expect(response, (200, 404)).status_code == 200:
                    yield from response.iter_bytes()
                    return
        # A proxy in front of a stopped server also says 404, and that is not a lost file.
        self._make_folder("")
        raise FileNotFoundError(path)

    def _move(self, source: str, target: str) -> bool:
        headers = {"Destination": f"{self._root}/{target}", "Overwrite": "T"}
        self._make_folder(target.rpartition("/")[0])
        with self._renaming:
            return self._ask("MOVE", source, (201, 204, 404), headers=headers).status_code != 404

    def _delete(self, path: str) -> None:
        self._ask("DELETE", path, (200, 204, 404))

    def _make_folder(self, path: str) -> None:
        """Make sure that a folder exists. The empty path is the store's own."""
        folder = f"{path}/" if path else ""
        if self._exists(folder):
            return
        if path:
            self._make_folder(path.rpartition("/")[0])
        with self._renaming:
            self._ask("MKCOL", folder, _MADE_OR_PRESENT)

    def _exists(self, path: str) -> bool:
        return self._properties(path, depth=0).status_code == 207

    def _properties(self, path: str, depth: int) -> httpx2.Response:
        headers = {"Depth": str(depth), "Content-Type": "application/xml"}
        return self._ask("PROPFIND", path, (207, 404), headers=headers, content=_ASK_MODIFIED)

    def _children(self, folder: str) -> Iterator[tuple[str, datetime]]:
        response = self._properties(f"{folder}/", depth=1)
        if response.status_code == 404:
            return
        with self._errors():
            entries = ElementTree.fromstring(response.content).findall("{DAV:}response")
        for entry in entries:
            name = PurePosixPath(entry.findtext("{DAV:}href", "").strip()).name
            yield name, _time(entry.findtext(".//{DAV:}getlastmodified", ""))

    def _ask(self, method: str, path: str, fine: tuple[int, ...], **parts: Any) -> httpx2.Response:
        with self._errors():
            request = self._client.build_request(method, f"{self._root}/{path}", **parts)
            return self._expect(self._send(request), fine)

    def _send(self, request: httpx2.Request, **options: bool) -> httpx2.Response:
        auth = self._client.auth
        response = self._client.send(request, auth=auth, **options)
        wants_digest = response.headers.get("www-authenticate", "").lower().startswith("digest")
        if response.status_code == 401 and wants_digest and isinstance(auth, httpx2.BasicAuth):
            response.close()
            self._client.auth = httpx2.DigestAuth(self._url.user, self._url.password)
            return self._send(request, **options)
        return response

    def _expect(self, response: httpx2.Response, fine: tuple[int, ...]) -> httpx2.Response:
        if (status := response.status_code) not in fine:
            cause = f"{response.request.method} {status} {httpx2.codes.get_reason_phrase(status)}"
            raise remote.unavailable(self._url.host, cause)
        return response

    @contextmanager
    def _errors(self) -> Iterator[None]:
        try:
            yield
        except (httpx2.HTTPError, httpx2.StreamError, ElementTree.ParseError) as error:
            raise remote.unavailable(self._url.host, str(error) or type(error).__name__) from error


def _time(text: str) -> datetime:
    """A file of unknown age counts as new, so that clean-up leaves it."""
    try:
        return parsedate_to_datetime(text).replace(tzinfo=UTC)  # always GMT in WebDAV
    except ValueError:
        return datetime.now(UTC)
