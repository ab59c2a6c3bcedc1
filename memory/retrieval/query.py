"""The keys that a search looks up. They are capped, so no query is slower for being long."""

from dataclasses import dataclass
from functools import cached_property

from memory.retrieval.index import speaker_key
from memory.retrieval.terms import is_unspaced, pieces_of, terms_of

_MAX_TERMS, _MAX_PIECES, _QUERY_ENDS = 32, 48, 1000


@dataclass(frozen=True)
class Query:
    text: str

    @cached_property
    def ends(self) -> str:
        """Of a long paste, the start and the end say what is wanted."""
        text = self.text
        return (
            text if len(text) <= 2 * _QUERY_ENDS else f"{text[:_QUERY_ENDS]} {text[-_QUERY_ENDS:]}"
        )

    @cached_property
    def terms(self) -> list[str]:
        terms = list(dict.fromkeys(terms_of(self.ends)))
        del terms[_MAX_TERMS // 2 : -_MAX_TERMS // 2]
        return terms

    def pieces(self, terms: list[str]) -> dict[str, float]:
        """Each dimension, with the share of a word that it stands for."""
        return {
            piece: 1.0 if is_unspaced(term) else 1 / len(pieces_of(term))
            for term in terms
            for piece in pieces_of(term)
            if piece in self._dimensions
        }

    def keys(self, *, vectors: bool) -> list[str]:
        return [*self.terms, *map(speaker_key, self.terms), *(self._dimensions if vectors else ())]

    @cached_property
    def _dimensions(self) -> set[str]:
        pieces = dict.fromkeys(piece for term in self.terms for piece in pieces_of(term))
        return set(list(pieces)[:_MAX_PIECES])
