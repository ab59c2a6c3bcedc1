"""What the owner sets in the console. Each is declared beside the code that obeys it."""

from dataclasses import dataclass
from typing import Generic, TypeVar, cast

from core import audit
from core.db import write
from core.models import StoredPreference

T = TypeVar("T")


@dataclass(frozen=True)
class Preference(Generic[T]):
    name: str
    default: T

    def get(self) -> T:
        stored = StoredPreference.objects.filter(name=self.name).values_list("value")[:1]
        return next((cast(T, value) for (value,) in stored), self.default)

    @write()
    def set(self, value: T, *, actor: str) -> None:
        StoredPreference.objects.update_or_create(name=self.name, defaults={"value": value})
        audit.record("preference.set", self.name, actor=actor, value=value)
