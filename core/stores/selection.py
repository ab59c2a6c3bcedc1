"""BOSS_STORAGE_URL picks the store. A remote store's client library loads only when picked."""

from pathlib import Path

from core.phrases import phrase
from core.stores import Store
from core.stores.folder import FolderStore
from core.stores.remote import StorageUrl, bad_setting


def open_store(setting: str, blobs_folder: Path) -> Store:
    """Nothing is sent yet, so the product starts while its store is down."""
    if not setting.strip():
        return FolderStore(blobs_folder)
    url, scratch = StorageUrl.parse(setting), blobs_folder / "incoming"
    if url.scheme == "s3":
        from core.stores.s3 import S3Store

        return S3Store(url, scratch)
    from core.stores.webdav import SCHEMES, WebDavStore

    if url.scheme in SCHEMES:
        return WebDavStore(url, scratch)
    raise bad_setting(phrase("Begin it with https:// or http:// for WebDAV, or with s3://."))
