"""Word documents. The XML is read directly: python-docx skips text boxes and refuses Strict."""

import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from verifiers import limits
from verifiers.formats import office
from verifiers.formats.active_content import note_active_content
from verifiers.outline import Outline, missing_headings
from verifiers.reading import Reading, Submitted
from verifiers.report import finding
from verifiers.unpacking import unpacked
from verifiers.words import count_words

_CHARACTERS = {"tab": "\t", "br": "\n", "cr": "\n", "noBreakHyphen": "-"}
# Formatting, tracked deletions, and the second copy of a text box that is kept for old readers.
_UNSEEN = ("pPr", "del", "moveFrom", "Fallback")
_MARGINS = ("footnotes", "endnotes", "header", "footer", "comments")
# Relations that make Word load something from elsewhere when the document opens.
_FETCHED = ("attachedTemplate", "oleObject", "subDocument", "frame")


def read(file: Submitted) -> Reading:
    with unpacked(file.path, "docx") as (archive, unpacking):
        name, document = office.main_part(archive, file, "document")
        relations = list(office.related(archive, name))
        inside = [(kind, target) for kind, target, outside in relations if not outside]
        parts = [
            (kind, office.part(archive, target))
            for kind, target in inside
            if kind in (*_MARGINS, "styles") and target in archive.NameToInfo
        ]
        body = "".join(_text(document)).strip()
        margins = ["".join(_text(root)).strip() for kind, root in parts if kind in _MARGINS]
        active = [*office.active_parts(archive), *_active_fields(document)]
        settings = [target for kind, target in inside if kind == "settings"]
        for source in (name, *settings):
            for kind, _, outside in office.related(archive, source):
                active += [f"external {kind}"] * (outside and kind in _FETCHED)
    text = "\n\n".join(filter(None, [body, *margins]))
    limits.CHARACTERS.enforce(len(text))
    outline = _outline(document, [root for kind, root in parts if kind == "styles"])
    reading = Reading(
        facts={
            "paragraphs": len(document.findall("body/p")),
            "tables": len(document.findall("body//tbl")),
            "words": count_words(body),
            "characters": len(body),
        },
        findings=[*unpacking.findings.values()],
        text=lambda: text,
        measures={"items": lambda: outline.items},
        checks={"headings": lambda wanted: missing_headings(outline.headings, wanted)},
    )
    if not text:
        reading.findings.append(finding("The document holds no text.", "no-text", "warning"))
    note_active_content(reading, active)
    return reading


def _text(element: Element) -> Iterator[str]:
    for child in element:
        if child.tag == "t":
            yield child.text or ""
        elif child.tag == "tr":
            cells = ("".join(_text(cell)).strip() for cell in child if cell.tag in ("tc", "sdt"))
            yield " | ".join(cells) + "\n"
        elif child.tag not in _UNSEEN:
            yield _CHARACTERS.get(child.tag, "")
            yield from _text(child)
            yield "\n" * (child.tag == "p")


def _outline(document: Element, style_parts: list[Element]) -> Outline:
    # Style ids are translated ("1" in Chinese Word), but their names and levels are not.
    styles = {style.get("styleId"): style for root in style_parts for style in root.iter("style")}
    outline = Outline()
    for paragraph in document.iter("p"):
        style_id = _value(paragraph, "pPr/pStyle")
        style = styles.get(style_id, Element("style"))

        def setting(path: str, own: Element = paragraph, inherited: Element = style) -> str:
            return _value(own, path) or _value(inherited, path)

        named = re.match(r"heading|title", _value(style, "name") or style_id, re.IGNORECASE)
        if named or setting("pPr/outlineLvl") not in ("", "9"):
            outline.headings.append("".join(_text(paragraph)).strip())
        elif setting("pPr/numPr/numId") not in ("", "0"):
            outline.items += setting("pPr/numPr/ilvl") in ("", "0")
    return outline


def _value(element: Element, path: str) -> str:
    found = element.find(path)
    return "" if found is None else found.get("val", "")


def _active_fields(document: Element) -> Iterator[str]:
    codes = "".join(field.text or "" for field in document.iter("instrText"))
    codes += " ".join(field.get("instr", "") for field in document.iter("fldSimple"))
    if re.search(r"\bDDE(?:AUTO)?\b", codes, re.IGNORECASE):
        yield "DDE field"
