"""One review, as a request to send and an answer to hold against the evidence. No ORM writes."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import Any

from core.phrases import Phrase, phrase
from core.prompts import render_prompt
from core.texts import storable
from deliverables.inputs import Material
from deliverables.review.contract import ReviewAnswer, Verdict, review_contract
from gateway.answers import MalformedAnswer, parse_json_answer
from gateway.models import Channel
from gateway.redaction import redact
from gateway.requests import Image, Request, Turn
from verifiers.quotes import contains_quote, is_phrase

_HASH_DIGITS = 12
# Up to a sentence's end, or a hundred characters, and ending with a whole word.
_PASSAGE = re.compile(r'\w[^\n.!?。！？"\\]{0,100}(?![A-Za-z])')
_PASSAGES_OFFERED = 60


@dataclass(frozen=True)
class Question:
    id: str
    text: str
    deliverable: str
    required: bool = True
    # Code's own criterion, which only the deliverable itself can answer.
    about_the_goal: bool = False


@dataclass(frozen=True)
class Exhibit:
    """Evidence that the reviewer is shown, and so the only evidence that it may cite."""

    id: str
    deliverable: str
    label: str
    is_content: bool = True
    claimed: bool = False
    text: str = ""
    image: Image | None = None
    sha256: str = ""

    @cached_property
    def text_as_sent(self) -> str:
        return redact(self.text)


@dataclass(frozen=True)
class Opinion:
    verdicts: list[dict[str, Any]]
    void: Phrase | None = None


@dataclass(frozen=True)
class Brief:
    goal: str
    language: str
    questions: Sequence[Question]
    exhibits: Sequence[Exhibit]
    inputs: Sequence[Material] = ()
    correction: str = ""
    unchanged: bool = False

    def request(self, channel: Channel, **fields: Any) -> Request:
        system = render_prompt("review/system", self.language, small=channel.small)
        user = render_prompt(
            "review/case", self.language, brief=self, small=channel.small, hash_digits=_HASH_DIGITS
        )
        images = tuple(each.image for each in self.exhibits if each.image)
        contract = review_contract(
            [each.id for each in self.questions],
            [each.id for each in self.exhibits],
            small=channel.small,
            passages=self._passages() if channel.small and channel.json_mode == "enforced" else (),
        )
        turns = [Turn("system", system), Turn("user", user, images)]
        return Request(channel, turns, contract=contract, temperature=0, **fields)

    def read(self, answer: str) -> Opinion:
        try:
            verdicts = parse_json_answer(answer, ReviewAnswer).verdicts
        except MalformedAnswer as malformed:
            why = storable("; ".join(malformed.errors[:3]))
            return Opinion([], phrase("Its answer was not the JSON asked for (%(why)s).", why=why))
        return Opinion([self._record(each) for each in verdicts], next(self._flaws(verdicts), None))

    def _passages(self) -> list[str]:
        """A small model cannot copy, so it picks its quote. The exam shows whether it judges."""
        found = (
            passage.strip()
            for each in self.exhibits
            for passage in _PASSAGE.findall(each.text_as_sent)
            if is_phrase(passage, each.text)
        )
        images = (each.sha256[:_HASH_DIGITS] for each in self.exhibits if each.image)
        return [*islice(dict.fromkeys(found), _PASSAGES_OFFERED), *images]

    def _flaws(self, verdicts: Sequence[Verdict]) -> Iterator[Phrase]:
        questions = {each.id: each for each in self.questions}
        counts = Counter(each.criterion_id for each in verdicts)
        for question in self.questions:
            if question.required and not counts[question.id]:
                yield phrase("It skipped the criterion “%(name)s”.", name=question.text)
            if counts[question.id] > 1:
                yield phrase("It judged “%(name)s” twice.", name=question.text)
        for verdict in verdicts:
            if verdict.criterion_id not in questions:
                yield phrase("It judged a criterion that it was not given.")
            else:
                yield from self._citation_flaws(verdict, questions[verdict.criterion_id])

    def _citation_flaws(self, verdict: Verdict, question: Question) -> Iterator[Phrase]:
        accepts, name = verdict.verdict == "accept", question.text
        if not (accepts or verdict.evidence_id or verdict.quote.strip()):
            return
        exhibit = self._exhibit(verdict)
        if exhibit is None:
            yield phrase("For “%(name)s” it cited evidence that it was not shown.", name=name)
        elif exhibit.deliverable != question.deliverable:
            yield phrase("For “%(name)s” it cited another deliverable's evidence.", name=name)
        elif accepts and question.about_the_goal and not exhibit.is_content:
            yield phrase("It did not quote the deliverable itself for the task's goal.")
        elif exhibit.image:
            if accepts and exhibit.sha256[:_HASH_DIGITS] not in verdict.quote.lower():
                yield phrase("For “%(name)s” it did not cite the image's hash.", name=name)
        elif accepts or verdict.quote.strip():
            # The gateway puts addresses and paths back into an answer, so they come out again.
            sent, quote = exhibit.text_as_sent, verdict.quote
            if not (contains_quote(sent, quote) or contains_quote(sent, redact(quote))):
                yield phrase("Its quote for “%(name)s” is not in the evidence.", name=name)
            elif accepts and not is_phrase(verdict.quote, exhibit.text):
                yield phrase("Its quote for “%(name)s” is too short to prove it.", name=name)

    def _record(self, verdict: Verdict) -> dict[str, Any]:
        exhibit = self._exhibit(verdict)
        said = {name: storable(value) for name, value in verdict}
        return said | {"unquoted": bool(exhibit and exhibit.image)}

    def _exhibit(self, verdict: Verdict) -> Exhibit | None:
        return next((each for each in self.exhibits if each.id == verdict.evidence_id), None)
