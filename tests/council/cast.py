"""Scripted seats and a scripted chair. They know only what they are sent."""

import json
import re
from dataclasses import dataclass

from tests.council.examples import BACKUPS
from tests.support.model_server import Reply
from tests.support.plans import review

ROLES = ["R1", "R2", "R3", "R4", "R5"]
CONCLUSION = "Keep the photos on the NAS, on a USB drive and in an encrypted off-site copy."
ATTACK = "If the encryption key burns with the house, the off-site copy cannot be restored."
DEFENCE = "Print the key, and leave it with a relative at another address."
_TITLES = {
    "R1": "You are the Builder|你是建构者",
    "R2": "You are the Engineer|你是工程师",
    "R3": "You are the Auditor|你是审计员",
    "R4": "You are the Cost assessor|你是成本评估员",
    "R5": "You are the Opponent|你是反方",
    "R6": "You speak for Values|你代表价值立场",
}


@dataclass
class Asked:
    """A prompt, as a seat reads it."""

    prompt: str

    @property
    def role(self):
        found = (role for role, title in _TITLES.items() if re.search(title, self.prompt))
        return next(found, "chair")

    @property
    def round(self):
        return int(re.search(r"^# .*?(?:[Rr]ound|第) (\d+)", self.prompt, re.MULTILINE)[1])

    @property
    def to_answer(self):
        return self._ids("Open objections from other seats|其他席位尚未解决的异议")

    @property
    def to_rule_on(self):
        return self._ids("Your open objections|你尚未解决的异议")

    def _ids(self, heading):
        section = re.search(rf"^## (?:{heading})\n(.*?)^#", self.prompt, re.MULTILINE | re.DOTALL)
        return re.findall(r"^- (O\d+)", section[1], re.MULTILINE) if section else []


class Cast:
    """By default the opponent objects in round two, the builder replies, and the opponent yields.

    `R3=lambda asked, usual: ...` replaces a speaker's reply; None keeps the usual one.
    """

    def __init__(self, debate=BACKUPS, conclusion=CONCLUSION, everyone=None, **speakers):
        self.debate, self.conclusion = debate, conclusion
        self.speakers, self.everyone = speakers, everyone
        self.heard = []

    def __call__(self, request):
        return review(request) if request.contract == "review" else self.reply(request.prompt)

    def reply(self, prompt):
        asked = Asked(prompt)
        self.heard.append(asked)
        usual = self._minutes() if asked.role == "chair" else self._statement(asked)
        special = self.speakers.get(asked.role, None if asked.role == "chair" else self.everyone)
        return (special and special(asked, usual)) or usual

    def text(self, prompt):
        return f"```json\n{json.dumps(self.reply(prompt), ensure_ascii=False)}\n```"

    def prompts(self, role, number=None):
        own = [each for each in self.heard if each.role == role]
        return [each.prompt for each in own if number in (None, each.round)]

    def _minutes(self):
        agreed = {"agreements": ["All five seats agree."], "conflicts": [], "missing": []}
        return {"conclusion": self.conclusion, **agreed}

    def _statement(self, asked):
        positions = [*self.debate.blind, "Ask the children before their photos leave the family."]
        said = {"position": positions[int(asked.role[1]) - 1], "supports": asked.round > 1}
        if asked.role == "R5" and asked.round == 2:
            said["objections"] = [{"severity": "major", "text": ATTACK}]
        if asked.role == "R1":
            said["answers"] = [{"objection_id": each, "text": DEFENCE} for each in asked.to_answer]
        if DEFENCE[:40] in asked.prompt:
            said["rulings"] = rulings(asked.to_rule_on)
        return said


def as_reply(statement, **fields):
    return Reply(json.dumps(statement), **fields)


def rulings(ids, resolved=True):
    reason = "That settles it." if resolved else "Relatives lose papers."
    return [{"objection_id": each, "resolved": resolved, "reason": reason} for each in ids]


def holds_out(asked, usual):
    return usual | {"supports": False, "rulings": rulings(asked.to_rule_on, resolved=False)}


def seat_channels(server, count=5, **fields):
    """A chair, and seats that are independent on paper. Gives the seats' names."""
    server.channel("chair", key="key-of-the-chair", model="chair-model", **fields)
    declared = [
        {"key": f"key-of-seat-{n}", "vendor": f"v{n}", "family": f"f{n}", "model": f"model-{n}"}
        for n in range(1, count + 1)
    ]
    return [server.channel(f"seat{n}", **each | fields).name for n, each in enumerate(declared, 1)]
