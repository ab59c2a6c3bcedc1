"""Which checks make a quick diagnosis, and which a full examination."""

from collections.abc import Iterator, Mapping

from ops.health import components, machine, records
from ops.health.findings import Check, Finding, attempt

_MACHINE: dict[str, Check] = {
    "disk": machine.check_resources,
    "file-modes": machine.check_file_modes,
}
_COMPONENTS: dict[str, Check] = {
    "workers": components.check_workers,
    "storage": components.check_store,
    "keys": records.check_sealed_keys,
    "channels": components.check_channels,
    "bridge": components.check_bridge,
    "notifications": components.check_destinations,
}
_INSTALLED: dict[str, Check] = {
    "chromium": machine.check_chromium,
    "sqlite": machine.check_sqlite_version,
}
_STORED: dict[str, Check] = {
    "database": records.check_pages,
    "audit": records.check_audit_chain,
    "blobs": records.check_blobs,
}


def diagnose() -> list[Finding]:
    """Quick enough for a page: it reads no stored file."""
    return [*_run(_MACHINE), *_with_database(_COMPONENTS)]


def check_storage() -> list[Finding]:
    """Reads every page, audit row and blob."""
    return list(_with_database(_STORED))


def examine() -> Iterator[Finding]:
    """All of it, for `boss doctor`."""
    yield from _run(_MACHINE | _INSTALLED)
    yield from _with_database(_COMPONENTS | _STORED)


def _with_database(checks: Mapping[str, Check]) -> Iterator[Finding]:
    schema = list(attempt("database", records.check_schema))
    yield from schema
    if all(finding.level == "ok" for finding in schema):
        yield from _run(checks)


def _run(checks: Mapping[str, Check]) -> Iterator[Finding]:
    for component, check in checks.items():
        yield from attempt(component, check)
