"""Whether a new wording answers an objection, or merely replaces what it was about."""

from council.measures.subject import subject_terms

_KEPT = 0.5
_TAKEN_UP = 0.2


def takes_up(old: str, objection: str, new: str, question: str = "") -> bool:
    """The new wording keeps half of the old one, or adds a fifth of what the objection said.

    Rival answers to one question all use its words, so those show no kinship.
    """
    if subject_terms(old) and subject_terms(old) <= subject_terms(new):
        return True
    before, asked, after = (
        subject_terms(text) - subject_terms(question) for text in (old, objection, new)
    )
    kept, added = before & after, (asked - before) & after
    return (bool(kept) and len(kept) >= _KEPT * min(len(before), len(after))) or (
        bool(added) and len(added) >= _TAKEN_UP * min(len(asked - before), len(after))
    )
