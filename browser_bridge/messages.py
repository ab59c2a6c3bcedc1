"""What passes between the bridge and its callers."""

import hashlib
from typing import Annotated, Literal

from pydantic import BaseModel, Field

from browser_bridge.profiles import Profile
from browser_bridge.wording import Phrase, in_english

MAX_PROMPT_CHARACTERS = 1_000_000
MAX_MESSAGE_BYTES = 64 << 20

Failure = Literal[
    "not_sent", "refused", "rate_limited", "sign_in_needed", "cut_off", "outcome_unknown"
]
EndRule = Literal["busy-marker", "stream-end", "quiet"]

# It names a folder.
SeatId = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$")]


class Problem(BaseModel):
    kind: Failure
    reason: Phrase
    retry_after: float | None = None


class BridgeError(Exception):
    """Only `not_sent` promises that the site never saw the prompt."""

    def __init__(self, kind: Failure, reason: Phrase, retry_after: float | None = None) -> None:
        super().__init__(in_english(reason))
        self.reason = reason
        self.kind = kind
        self.retry_after = retry_after

    @property
    def problem(self) -> Problem:
        return Problem(kind=self.kind, reason=self.reason, retry_after=self.retry_after)

    @classmethod
    def of(cls, problem: Problem) -> "BridgeError":
        return cls(problem.kind, problem.reason, problem.retry_after)


class SeatSpec(BaseModel):
    """One account on one site. Everything the browser keeps for it is filed under `id`."""

    id: SeatId
    profile: Profile
    headed: bool = False
    cdp_url: str = ""


class Turn(BaseModel):
    call_id: str = Field(min_length=1, max_length=200)
    seat: SeatSpec
    prompt: str = Field(max_length=MAX_PROMPT_CHARACTERS, pattern=r"\S")
    timeout: float = Field(default=900, gt=0)
    share: bool = False


def prompt_hash(prompt: str) -> str:
    return hashlib.sha256(prompt.encode()).hexdigest()


class Receipt(BaseModel):
    """Written before the prompt is sent, so its absence proves that nothing was."""

    call_id: str
    seat: str
    prompt_sha256: str
    sent_at: float
    conversation_url: str | None = None

    def is_for(self, seat: str, prompt: str) -> bool:
        return (self.seat, self.prompt_sha256) == (seat, prompt_hash(prompt))


class Answer(BaseModel):
    text: str
    receipt: Receipt
    ended_by: EndRule
    read_from: Literal["copy-button", "page"]
    insert_seconds: float = 0
    recovered: bool = False


class Evidence(BaseModel):
    """Gathered once the caller has the answer. `files` maps a file's name to its SHA-256."""

    files: dict[str, str] = {}
    share_url: str | None = None
    notes: list[str] = []

    @property
    def sha256(self) -> str:
        """The hash of the snapshot: that of `sha256sum`'s listing of its files, by name."""
        listing = "".join(f"{self.files[name]}  {name}\n" for name in sorted(self.files))
        return hashlib.sha256(listing.encode()).hexdigest()


class SeatStatus(BaseModel):
    """What the last turn or probe found. Kept on disk, so reading it wakes no browser."""

    checked_at: float | None = None
    problem: Problem | None = None
    last_sent_at: float = 0
    resting_until: float = 0
    secret_hashes: list[str] = []


class Health(BaseModel):
    running: bool = False
    pid: int | None = None
    browser_processes: int = 0
    browser_bytes: int = 0
    open_seats: list[str] = []
    turns: list[str] = []
