"""Evidence that comes with a delivery. It is the deliverer's own word: alone it accepts nothing."""

from core.phrases import phrase
from core.problems import Refused
from deliverables.evidence import gather
from deliverables.models import Evidence
from verifiers import report
from verifiers.decoding import decode
from verifiers.filetypes import UNKNOWN, sniff

MAX_EVIDENCE_BYTES = 16 * 1024**2


def claimed_evidence(kind: str, name: str | None, data: bytes, criterion: str = "") -> Evidence:
    """It stores the bytes, so call it outside write()."""
    if not 0 < len(data) <= MAX_EVIDENCE_BYTES:
        reason = phrase("Give each piece of evidence one content, of at most 16 MiB.")
        raise Refused("bad_evidence", reason)
    mime, text = sniff(data[:4096]), None
    if mime is None:
        try:
            mime, text = "text/plain", decode(data).text
        except report.Refused:
            mime = UNKNOWN
    return gather(kind, name or kind, data=data, text=text, mime=mime, criterion=criterion)
