"""What a text is indexed by: English stems, Chinese character pairs, and pieces of both."""

import re
import threading
import unicodedata
from functools import cache, lru_cache
from itertools import pairwise
from typing import Any

from memory.retrieval.lexicon import BASE_FORMS, STOP_CHARACTERS, STOP_WORDS

_UNSPACED = "\u3040-\u30ff\u3400-\u9fff\uac00-\ud7af\U00020000-\U0003134f"
_RUN = re.compile(rf"([{_UNSPACED}]+)|([^\W_{_UNSPACED}]+)")
_IS_UNSPACED = re.compile(f"[{_UNSPACED}]").match
_ACCENTS = re.compile("[\u0300-\u036f]")
_LONGEST_WORD = 40
_PIECE = 4
# A stemmer keeps the word that it is working on in itself.
_stemming = threading.Lock()


def terms_of(text: str) -> list[str]:
    """In order, with repeats. Case, accents, full-width forms and inflection make no difference."""
    plain = _ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    terms: list[str] = []
    for unspaced, word in _RUN.findall(unicodedata.normalize("NFC", plain)):
        if unspaced:
            terms += _pairs(unspaced)
        elif word not in STOP_WORDS:
            terms.append(_stem(word[:_LONGEST_WORD]))
    return terms


@lru_cache(maxsize=20_000)
def pieces_of(term: str) -> tuple[str, ...]:
    """The dimensions that a term adds to a vector. Near spellings share most of theirs."""
    if is_unspaced(term):
        return tuple(f"~{character}" for character in term if character not in STOP_CHARACTERS)
    marked = f"<{term}>"
    return tuple(f"~{marked[at : at + _PIECE]}" for at in range(max(1, len(marked) - _PIECE + 1)))


def is_unspaced(term: str) -> bool:
    return bool(_IS_UNSPACED(term))


def _pairs(run: str) -> list[str]:
    """Chinese puts no space between words, and most of its words are two characters long."""
    pairs = [first + second for first, second in pairwise(run)] or [run]
    return [pair for pair in pairs if not STOP_CHARACTERS.issuperset(pair)]


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    with _stemming:
        return str(_stemmer().stemWord(BASE_FORMS.get(word, word)))


@cache
def _stemmer() -> Any:
    import snowballstemmer  # It loads every language that it knows.

    return snowballstemmer.stemmer("english")
