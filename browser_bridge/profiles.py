"""A site is a data file: where its composer, its answers and its markers are."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import urlsplit

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, ValidationError

from browser_bridge.wording import Phrase, in_english, phrase

BUILT_IN = Path(__file__).with_name("sites")
MAX_PROFILE_BYTES = 1 << 20

Insertion = Literal["paste", "paste-html", "set", "type"]


class BadProfile(ValueError):
    """A site that is not known, or a profile that cannot be used."""

    def __init__(self, reason: Phrase) -> None:
        super().__init__(in_english(reason))
        self.reason = reason


def _web_address(url: str) -> str:
    parts = urlsplit(url)
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError(f"{url!r} is not an http:// or https:// address")
    if parts.username:
        raise ValueError("an address may not hold a user name or password; sign in on the page")
    return url


def _pattern(text: str) -> str:
    try:
        re.compile(text)
    except re.error as error:
        raise ValueError(f"{text!r} is not a regular expression: {error}") from error
    return text


Pattern = Annotated[str, AfterValidator(_pattern)]


class ShareStep(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    click: list[str] = Field(min_length=1)
    optional: bool = False


class Profile(BaseModel):
    """Lists of selectors are alternatives. docs/seats.md describes every field."""

    model_config = ConfigDict(extra="forbid", frozen=True)

    url: Annotated[str, AfterValidator(_web_address)]
    title: str = ""
    vendor: str = ""
    family: str = ""
    verified: bool = False
    conversation: Pattern = ""

    new_chat: list[str] = []
    dismiss: list[str] = []
    composer: list[str] = []
    insert: list[Insertion] = Field(default=["paste", "set", "type"], min_length=1)
    attachment: list[str] = []
    send: list[str] = []
    send_key: str = "Enter"

    busy: list[str] = []
    stream: list[Pattern] = []
    placeholder: list[str] = []
    settle_ms: int = Field(default=150, ge=50, le=60_000)
    quiet_seconds: float = Field(default=10, gt=0, le=600)
    finishes_unattended: bool = False

    answer: list[str] = []
    same_style: bool = False
    reasoning: list[str] = []
    copy_button: list[str] = []
    choice: list[str] = []
    resume: list[str] = []

    signed_out: list[str] = []
    limit: list[str] = []
    challenge: list[str] = []
    error: list[str] = []

    share: list[ShareStep] = []
    share_domains: list[str] = []

    pace_seconds: float = Field(default=10, ge=0, le=3600)
    limit_seconds: float = Field(default=600, ge=0, le=86_400)

    def selectors(self) -> list[str]:
        lists = self.model_dump(exclude={"insert", "stream", "share", "share_domains"}).values()
        steps = [step.click for step in self.share]
        return [one for many in (*lists, *steps) if isinstance(many, list) for one in many]

    def with_common_markers(self) -> "Profile":
        """This profile, plus the markers that mean the same on any site."""
        more = common_markers()["always"]
        return self.model_copy(update={key: [*getattr(self, key), *more[key]] for key in more})


@cache
def common_markers() -> dict[str, dict[str, list[str]]]:
    markers: dict[str, dict[str, list[str]]] = json.loads(
        Path(__file__).with_name("common_markers.json").read_bytes()
    )
    return markers


def make_profile(fields: Any) -> Profile:
    try:
        return Profile.model_validate(fields)
    except ValidationError as error:
        faults = "; ".join(
            f"{'.'.join(map(str, e['loc']))}: {e['msg']}" for e in error.errors()[:5]
        )
        raise BadProfile(phrase("The profile is not valid: %(why)s", why=faults)) from error


def parse_profile(data: bytes) -> Profile:
    if len(data) > MAX_PROFILE_BYTES:
        raise BadProfile(phrase("A profile may be 1 MB at most."))
    try:
        fields = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise BadProfile(phrase("The profile is not JSON: %(why)s", why=str(error))) from error
    profile = make_profile(fields)
    if not (profile.composer and profile.answer):
        raise BadProfile(phrase("A profile needs a `composer` selector and an `answer` selector."))
    return profile


def site_files(own_folder: Path | None = None) -> dict[str, Path]:
    """Each site's file, by name. One in `own_folder` overrides the built-in one."""
    folders = [BUILT_IN, *([own_folder] if own_folder else [])]
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.json"))}


def load_site(name: str, own_folder: Path | None = None) -> Profile:
    files = site_files(own_folder)
    if name not in files:
        reason = phrase("Choose a site from: %(all)s.", all=", ".join(sorted(files)))
        raise BadProfile(reason)
    return parse_profile(files[name].read_bytes())
