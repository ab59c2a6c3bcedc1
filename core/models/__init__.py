from core.models.access import LoginLink, Scope, Token
from core.models.base import DataClass, Record, Stateful
from core.models.events import Event
from core.models.jobs import Job
from core.models.stored import Reply, StoredPreference

__all__ = [
    "DataClass",
    "Event",
    "Job",
    "LoginLink",
    "Record",
    "Reply",
    "Scope",
    "Stateful",
    "StoredPreference",
    "Token",
]
