"""Whether a quote is really in a text, and whether it is long enough to prove anything."""

import re
import unicodedata

from verifiers.words import count_words

_PHRASE_WORDS = 3
# A Chinese word is about two characters, and `count_words` counts each one.
_PHRASE_CHARACTERS = 5
_SPACED_WORD = re.compile(r"[^\W\u3040-\U000323af]+")
_INVISIBLE = re.compile("[\u00ad\u200b-\u200d\u2060\ufeff]")


def squeeze(text: str) -> str:
    """Text without white space. Squeeze a long text once to look for many quotes in it."""
    return "".join(_INVISIBLE.sub("", unicodedata.normalize("NFC", text)).split())


def contains_quote(text: str, quote: str) -> bool:
    """Whether the quote occurs, ignoring only white space. An empty quote occurs nowhere."""
    wanted = squeeze(quote)
    return bool(wanted) and (quote in text or wanted in squeeze(text))


def is_phrase(quote: str, text: str) -> bool:
    """Three words, or five Chinese characters, or else all that the text has to offer."""
    spaced = len(_SPACED_WORD.findall(quote))
    words = count_words(quote)
    if min(spaced, words) >= _PHRASE_WORDS or words >= _PHRASE_CHARACTERS:
        return True
    return bool(quote.strip()) and _letters(quote) == _letters(text)


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text) or squeeze(text)
