"""Counting and comparing text in languages with and without spaces."""

import re
import unicodedata

# Han and kana: scripts written without spaces, where a character is counted as a word.
_UNSPACED = "\u3040-\u30ff\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U000323af"
_WORD = rf"[{_UNSPACED}]|[^\W_][^\s|—\u3000-\u303f，；：！？（）{_UNSPACED}]*"
_ASCII_WORD = r"[A-Za-z0-9][^\s|]*"


def count_words(text: str) -> int:
    """Words as a word processor counts them, except that bare marks such as `#` are not words."""
    return re.subn(_ASCII_WORD if text.isascii() else _WORD, "", text)[1]


def fold(text: str) -> str:
    """Text with case, character width and runs of white space evened out, for comparing."""
    return " ".join(unicodedata.normalize("NFKC", text).casefold().split())
