"""Blobs in a bucket of S3 or a compatible server."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, closing, contextmanager
from datetime import datetime
from pathlib import Path

import boto3
from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError

from core.phrases import phrase
from core.stores import Access, Area, remote


class S3Store:
    def __init__(self, url: remote.StorageUrl, scratch: Path) -> None:
        url.allow_options("endpoint", "region", "addressing", "public")
        self._url = url
        self._scratch = scratch
        self._bucket = url.host
        endpoint = url.options.get("endpoint")
        try:
            self._client = boto3.Session().client(
                "s3",
                endpoint_url=endpoint,
                region_name=url.options.get("region"),
                aws_access_key_id=url.user or None,
                aws_secret_access_key=url.password or None,
                config=_config(url.options.get("addressing", "path" if endpoint else "auto")),
            )
        except (BotoCoreError, ValueError):
            advice = phrase(
                "Write s3://KEY:SECRET@bucket/folder?endpoint=https://host&region=name. "
                "The option addressing is path or virtual."
            )
            raise remote.bad_setting(advice) from None
        self._endpoint: str = self._client.meta.endpoint_url.rstrip("/")

    def put(self, area: Area, sha256: str, file: Path) -> None:
        # One streamed PUT is atomic, holds any blob, and leaves no abandoned parts to pay for.
        with self._errors(), file.open("rb") as body:
            self._client.put_object(**self._object(area, sha256), Body=body)

    def fetch(self, area: Area, sha256: str) -> AbstractContextManager[Path]:
        return remote.downloaded(self._chunks(area, sha256), self._scratch)

    def keep(self, sha256: str) -> None:
        if self._is_kept(sha256):
            return
        try:
            with self._errors():
                source = self._object("temporary", sha256)
                self._client.head_object(**source)  # servers disagree on a copy's "absent" error
                self._client.copy_object(**self._object("long-term", sha256), CopySource=source)
        except FileNotFoundError:
            if not self._is_kept(sha256):  # another process may just have kept it
                raise
        self.delete_temporary(sha256)

    def delete_temporary(self, sha256: str) -> None:
        with self._errors():
            self._client.delete_object(**self._object("temporary", sha256))

    def list(self, area: Area) -> Iterator[tuple[str, datetime]]:
        prefix = f"{self._url.folder}/{area}/".lstrip("/")
        pages = self._client.get_paginator("list_objects_v2")
        with self._errors():
            for page in pages.paginate(Bucket=self._bucket, Prefix=prefix):
                for entry in page.get("Contents", []):
                    if remote.BLOB_NAME.fullmatch(name := entry["Key"].rpartition("/")[2]):
                        yield name, entry["LastModified"]

    def access(self, area: Area, sha256: str) -> Access | None:
        # Never a presigned URL: that is a credential.
        address = self._url.options.get("public", self._endpoint)
        return Access(address, f"{self._bucket}/{self._url.path(area, sha256)}")

    def _is_kept(self, sha256: str) -> bool:
        # A listing, unlike HEAD, tells a missing object from a missing bucket.
        key = self._url.path("long-term", sha256)
        with self._errors():
            found = self._client.list_objects_v2(Bucket=self._bucket, Prefix=key, MaxKeys=1)
        return any(entry["Key"] == key for entry in found.get("Contents", []))

    def _chunks(self, area: Area, sha256: str) -> Iterator[bytes]:
        with self._errors():
            body = self._client.get_object(**self._object(area, sha256))["Body"]
            with closing(body):
                yield from body.iter_chunks(2**20)

    def _object(self, area: Area, sha256: str) -> dict[str, str]:
        return {"Bucket": self._bucket, "Key": self._url.path(area, sha256)}

    @contextmanager
    def _errors(self) -> Iterator[None]:
        # Only the error's name is shown: a server's message may repeat the access key.
        try:
            yield
        except ClientError as error:
            code = error.response.get("Error", {}).get("Code", "")
            if code == "NoSuchKey" or (code, error.operation_name) == ("404", "HeadObject"):
                raise FileNotFoundError(code) from None
            raise remote.unavailable(self._endpoint, f"{error.operation_name} {code}") from None
        except BotoCoreError as error:
            raise remote.unavailable(self._endpoint, type(error).__name__) from None


def _config(addressing: str) -> Config:
    return Config(
        s3={"addressing_style": addressing},
        connect_timeout=remote.CONNECT_SECONDS,
        read_timeout=remote.READ_SECONDS,
        retries={"mode": "standard", "total_max_attempts": 2},
        proxies={},
        # Many compatible servers reject the trailing checksums. Read-back covers integrity.
        request_checksum_calculation="when_required",
        response_checksum_validation="when_required",
    )
