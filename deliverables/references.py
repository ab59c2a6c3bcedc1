"""Work that is delivered as an address, a commit, a digest or a receipt, with no bytes."""

from core.phrases import phrase
from core.problems import Refused
from core.texts import accept_choice, accept_text
from deliverables.delivery import Location, Parcel
from verifiers.references import check_format

REFERENCES = [each for each in Location if each not in (Location.INLINE, Location.BLOB)]
USUAL_REFERENCE = {
    "code.change": Location.GIT,
    "container.image": Location.IMAGE_DIGEST,
    "database.change": Location.DATABASE,
    "external.action": Location.RECEIPT,
    "web.deployment": Location.URL,
    "api.deployment": Location.URL,
}
MAX_REFERENCE = 4000


def reference_parcel(name: str, location: str, reference: str) -> Parcel:
    location = accept_choice(location, [each.value for each in REFERENCES])
    reference = accept_text(reference, phrase("reference"), limit=MAX_REFERENCE)
    # Refused here and not by the checks, so that a pasted password is never stored.
    if flaws := check_format(location, reference):
        raise Refused("bad_reference", phrase(flaws[0].template, **flaws[0].params))
    return Parcel(name, location, reference=reference)
