"""What docx and xlsx share: a ZIP of XML parts, in the transitional or the strict namespaces."""

import posixpath
from collections.abc import Iterator
from xml.etree.ElementTree import Element
from zipfile import ZipFile

from verifiers.filetypes import wrong_type, zip_type
from verifiers.formats.xml_file import parse_xml
from verifiers.reading import Submitted
from verifiers.report import Refused

_ACTIVE_PARTS = {
    "vbaproject": "macros",
    "/macrosheets/": "macros",
    "/activex/": "ActiveX control",
    "/embeddings/oleobject": "embedded object",
}


def part(archive: ZipFile, name: str) -> Element:
    with archive.open(name) as content:
        return parse_xml(content)


def related(archive: ZipFile, source: str) -> Iterator[tuple[str, str, bool]]:
    """What a part points to: each relation's kind, its target, and whether that is outside."""
    folder, name = posixpath.split(source)
    listing = posixpath.join(folder, "_rels", f"{name}.rels")
    for relation in part(archive, listing) if listing in archive.NameToInfo else ():
        target = posixpath.normpath(posixpath.join(folder, relation.get("Target", ""))).lstrip("/")
        kind = relation.get("Type", "").rpartition("/")[2]
        yield kind, target, relation.get("TargetMode") == "External"


def main_part(archive: ZipFile, file: Submitted, root_tag: str) -> tuple[str, Element]:
    """The document's own part, or a refusal when this ZIP is some other kind of file."""
    for kind, target, _ in related(archive, ""):
        if kind == "officeDocument" and (root := part(archive, target)).tag == root_tag:
            return target, root
    raise Refused(wrong_type(file.name, zip_type(archive.namelist())))


def active_parts(archive: ZipFile) -> Iterator[str]:
    for name in archive.namelist():
        yield from (kind for mark, kind in _ACTIVE_PARTS.items() if mark in name.lower())
