"""Android packages: structure, manifest, and which signature schemes are present."""

import re
import struct
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from verifiers import limits
from verifiers.filetypes import wrong_type, zip_type
from verifiers.formats import archive as zip_format
from verifiers.formats.android_xml import elements
from verifiers.reading import Reading, Submitted
from verifiers.report import Finding, Refused, finding
from verifiers.unpacking import unpacked

_MANIFEST = "AndroidManifest.xml"
_BLOCK_MAGIC = b"APK Sig Block 42"
_SCHEME_BY_BLOCK_ID = {0x7109871A: 2, 0xF05368C0: 3, 0x1B93AD61: 3}


def read(file: Submitted) -> Reading:
    with unpacked(file.path, "APK") as (archive, unpacking):
        names = archive.namelist()
        if _MANIFEST not in names:
            raise Refused(wrong_type(file.name, zip_type(names)))
        limits.TEXT_BYTES.enforce(archive.getinfo(_MANIFEST).file_size)
        reading = zip_format.describe(archive, unpacking)
        reading.facts |= _manifest_facts(archive.read(_MANIFEST))
        schemes = sorted({*_jar_scheme(names), *_block_schemes(file.path, archive.start_dir)})
    reading.facts |= {
        "signed": bool(schemes),
        "schemes": schemes,
        "has_dex": "classes.dex" in names,
    }
    reading.findings.append(_what_is_proven(schemes))
    reading.checks["signature_schemes"] = lambda wanted: _missing_schemes(schemes, wanted)
    return reading


def _manifest_facts(manifest: bytes) -> dict[str, Any]:
    first: dict[str, dict[str, Any]] = {}
    for tag, attributes in elements(manifest):
        first.setdefault(tag, attributes)
    root, sdk = first.get("manifest", {}), first.get("uses-sdk", {})
    if not root.get("package"):
        raise ValueError("its manifest names no package")
    facts = {
        "package": root["package"],
        "version_code": root.get("versionCode"),
        "version_name": root.get("versionName"),
        "min_sdk": sdk.get("minSdkVersion"),
        "target_sdk": sdk.get("targetSdkVersion"),
    }
    return {key: value for key, value in facts.items() if value is not None}


def _jar_scheme(names: list[str]) -> Iterator[int]:
    """Scheme 1 is a signature file and, under the same name, its signature block."""
    for name in names:
        block = re.fullmatch(r"(META-INF/[^/]+)\.(?:RSA|DSA|EC)", name)
        if block and f"{block[1]}.SF" in names:
            yield 1
            return


def _block_schemes(path: Path, directory_offset: int) -> Iterator[int]:
    """Later schemes are id-value pairs in a block that ends where the central directory begins."""
    with path.open("rb") as file:
        footer = max(0, directory_offset - 24)
        file.seek(footer)
        size, magic = struct.unpack("<Q16s", file.read(24))
        if magic != _BLOCK_MAGIC:
            return
        position = directory_offset - size
        while position < footer:
            file.seek(position)
            length, block_id = struct.unpack("<QI", file.read(12))
            position += 8 + length
            if length < 4 or position > footer:
                raise ValueError("its signing block is malformed")
            if block_id in _SCHEME_BY_BLOCK_ID:
                yield _SCHEME_BY_BLOCK_ID[block_id]


def _what_is_proven(schemes: list[int]) -> Finding:
    if not schemes:
        return finding(
            "The package has no signature, so Android will not install it.",
            code="unsigned",
            severity="warning",
        )
    return finding(
        "Signature entries are present (%(schemes)s). They were not verified, and the package "
        "was not installed.",
        code="signature-present",
        severity="info",
        schemes=", ".join(f"v{scheme}" for scheme in schemes),
    )


def _missing_schemes(present: list[int], wanted: list[str]) -> Iterator[Finding]:
    for scheme in wanted:
        if int(scheme[1:]) not in present:
            yield finding(
                "The package has no %(scheme)s signature.", code="signature-missing", scheme=scheme
            )
