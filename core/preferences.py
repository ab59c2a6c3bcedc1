"""What the owner sets in the console. Each is declared beside the code that obeys it."""

from dataclasses import dataclass
from typing import Generic, TypeVar, cast

from core import audit, rows
from core.db import write
from core.models import StoredPreference

T = TypeVar("T")


@dataclass(frozen=True)
class Preference(Generic[T]):
    name: str
    default: T

    def get(self) -> T:
        stored = rows.select(StoredPreference, "name = %s", [self.name])
        return cast(T, stored[0].value) if stored else self.default

    @write()
    def set(self, value: T, *, actor: str) -> None:
        StoredPreference.objects.update_or_create(name=self.name, defaults={"value": value})
        audit.record("preference.set", self.name, actor=actor, value=value)
