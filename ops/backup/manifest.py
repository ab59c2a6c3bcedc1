"""What a backup says of itself."""

from datetime import datetime
from typing import Annotated, Literal

from pydantic import BaseModel, StringConstraints

MANIFEST = "manifest.json"
# The files of the data folder that are worth keeping, and those that are kept only when asked.
SETTINGS = ("sites/*.json",)
SECRETS = ("keys/*.key", "bridge/seats/*/storage-state.json")

# No other name is restored, so a backup from elsewhere cannot write outside these places.
_NAMES = (
    r"tables/\w+\.\w+\.jsonl",
    r"blobs/(temporary|long-term)/[0-9a-f]{2}/[0-9a-f]{64}",
    r"home/(sites/[^/\x00]+\.json|keys/[^/\x00]+\.key|bridge/seats/[\w-]+/storage-state\.json)",
)
Name = Annotated[str, StringConstraints(pattern=f"^({'|'.join(_NAMES)})$")]


class Manifest(BaseModel):
    format: Literal["ai-boss-backup/1"] = "ai-boss-backup/1"
    created_at: datetime
    migrations: list[tuple[str, str]]
    with_keys: bool
    # Each member of the ZIP file, and its SHA-256.
    files: dict[Name, str] = {}
    # Blobs that records refer to, and that were already altered or missing.
    lost: list[str] = []

    def named(self, folder: str) -> list[str]:
        return [name for name in self.files if name.startswith(f"{folder}/")]
