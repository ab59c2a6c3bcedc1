"""How far a round has moved from the question.

A good debate soon uses words that the question never did. So the topic is the question's terms
together with those of the blind first answers, which no other seat could have led astray.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from statistics import fmean

from core.prompts import language_of
from council.measures.subject import subject_terms
from memory.retrieval.terms import is_unspaced

# Each term's weight: 1 if the question or two first answers used it, and a half if one answer did.
Topic = Mapping[str, float]

# A text with fewer terms, such as "I still agree", is about nothing and is left out.
_MEASURABLE = 4
# The mean weight of a text's terms at which it is wholly on topic.
_ON_TOPIC = 0.2


def topic_of(question: str, first_answers: Iterable[str]) -> Topic:
    uses = Counter(
        term
        for answer in first_answers
        if not strays(question, answer)
        for term in subject_terms(answer)
    )
    weights = {term: min(1.0, answers / 2) for term, answers in uses.items()}
    return weights | dict.fromkeys(subject_terms(question), 1.0)


def drift(topic: Topic, texts: Sequence[str]) -> float:
    """From 0 to 1: about the share of the texts that have left the topic."""
    measurable = [terms for terms in map(subject_terms, texts) if len(terms) >= _MEASURABLE]
    return fmean(1 - _relevance(topic, terms) for terms in measurable) if measurable else 0.0


def blind_drift(question: str, texts: Sequence[str]) -> float:
    """Round one has only the question to go by."""
    return fmean(strays(question, text) for text in texts) if texts else 0.0


def strays(question: str, answer: str) -> bool:
    """They share no term. That means nothing for "Should we?", nor across two languages."""
    asked, said = subject_terms(question), subject_terms(answer)
    comparable = len(asked) >= 2 and language_of(question) == language_of(answer)
    return comparable and len(said) >= _MEASURABLE and not asked & said


def _relevance(topic: Topic, terms: frozenset[str]) -> float:
    # Every other pair of Chinese characters straddles two words, and can match nothing.
    words = sum(0.5 if is_unspaced(term) else 1 for term in terms)
    return min(1.0, sum(topic.get(term, 0.0) for term in terms) / words / _ON_TOPIC)
