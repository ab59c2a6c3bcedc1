"""XML: well-formed, with no entity expanded. A JUnit report is judged as a test log."""

from io import StringIO
from typing import IO
from xml.etree.ElementTree import Element

from defusedxml import EntitiesForbidden
from defusedxml.ElementTree import parse

from verifiers.filetypes import wrong_type
from verifiers.formats import junit
from verifiers.reading import Reading, Submitted, parsing
from verifiers.report import Refused, finding


def parse_xml(content: IO[bytes] | IO[str]) -> Element:
    """The root element, with namespaces dropped from the names of tags and attributes."""
    try:
        root = parse(content).getroot()
    except EntitiesForbidden:
        raise Refused(
            finding(
                "The XML declares entities, which are never expanded. Save it without them.",
                code="xml-entities",
            )
        ) from None
    assert root is not None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        if element.attrib:
            element.attrib = {key.rpartition("}")[2]: value for key, value in element.items()}
    return root


def read(file: Submitted) -> Reading:
    decoded = file.decoded()
    with parsing("XML"):
        root = parse_xml(StringIO(decoded.text.lstrip()))
    reading = junit.read(root) if root.tag in junit.ROOTS else Reading({"root": root.tag})
    if file.mime == "image/svg+xml" and root.tag != "svg":
        raise Refused(wrong_type(file.name, "application/xml"))
    reading.text = lambda: decoded.text
    reading.note_encoding(decoded.encoding, decoded.guessed)
    return reading
