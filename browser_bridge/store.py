"""The bridge's folder. It holds sign-ins and prompts, so only the owner can read it."""

import hashlib
import os
import shutil
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, TypeAdapter, ValidationError

from browser_bridge.messages import Answer, Evidence, Problem, Receipt, SeatId, SeatStatus, Turn

KEEP_TURNS_SECONDS = 30 * 86_400

Model = TypeVar("Model", bound=BaseModel)

_seat_id = TypeAdapter[str](SeatId)


class Endpoint(BaseModel):
    port: int
    token: str
    pid: int


class TurnRecord(BaseModel):
    """With a receipt but neither answer nor problem, the turn is under way or was interrupted."""

    turn: Turn | None = None
    receipt: Receipt | None = None
    answer: Answer | None = None
    problem: Problem | None = None
    evidence: Evidence | None = None


def write_private(path: Path, data: bytes) -> None:
    """Replace a file whole or not at all, even if the power fails."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=path.parent, prefix=".", delete=False) as draft:
        draft.write(data)
        draft.flush()
        os.fsync(draft.fileno())
    Path(draft.name).replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def save(path: Path, model: BaseModel) -> None:
    write_private(path, model.model_dump_json().encode())


def load(path: Path, kind: type[Model]) -> Model | None:
    try:
        return kind.model_validate_json(path.read_bytes())
    except FileNotFoundError:
        return None


class Store:
    def __init__(self, root: Path) -> None:
        self.root = root.absolute()
        self.endpoint = self.root / "endpoint.json"
        self.lock = self.root / "bridge.lock"
        self.log = self.root / "bridge.log"

    def create(self) -> None:
        self.root.mkdir(mode=0o700, parents=True, exist_ok=True)

    def seat_folder(self, seat: str) -> Path:
        return self.root / "seats" / _seat_id.validate_python(seat)

    def sign_in(self, seat: str) -> Path:
        return self.seat_folder(seat) / "storage-state.json"

    def screenshot(self, seat: str) -> Path:
        return self.seat_folder(seat) / "last.jpg"

    def status(self, seat: str) -> SeatStatus:
        path = self.seat_folder(seat) / "status.json"
        with suppress(ValidationError):  # The next turn writes it anew.
            return load(path, SeatStatus) or SeatStatus()
        return SeatStatus()

    def update_status(self, seat: str, **changes: object) -> None:
        save(self.seat_folder(seat) / "status.json", self.status(seat).model_copy(update=changes))

    def turn_folder(self, call_id: str) -> Path:
        return self.root / "turns" / hashlib.sha256(call_id.encode()).hexdigest()[:32]

    def record(self, call_id: str) -> TurnRecord | None:
        return load(self.turn_folder(call_id) / "turn.json", TurnRecord)

    def save_record(self, call_id: str, record: TurnRecord) -> None:
        save(self.turn_folder(call_id) / "turn.json", record)

    def forget_turn(self, call_id: str) -> None:
        shutil.rmtree(self.turn_folder(call_id), ignore_errors=True)

    def prune(self) -> None:
        for folder in (self.root / "turns").glob("*"):
            if folder.stat().st_mtime < time.time() - KEEP_TURNS_SECONDS:
                shutil.rmtree(folder, ignore_errors=True)
