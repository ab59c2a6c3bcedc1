"""What each action says of itself before the owner confirms it."""

from dataclasses import dataclass

from core.jobs import Queue
from core.phrases import Phrase, phrase


@dataclass(frozen=True)
class Action:
    id: str
    title: Phrase
    purpose: Phrase
    scope: Phrase
    risk: Phrase
    expected: Phrase
    queue: Queue = "default"
    # It acts on one worker, and runs at once: a drained worker would never take its job.
    needs_worker: bool = False


_READS_ONLY = phrase("None. It changes nothing.")
_ALL = (
    Action(
        "diagnose",
        phrase("Diagnose"),
        purpose=phrase("Find out why something is slow or does not work."),
        scope=phrase(
            "Reads disk, memory and load, and the state of the database, store, workers, "
            "channels, seats and bridge. It calls no model."
        ),
        risk=_READS_ONLY,
        expected=phrase("Each component's health, with a fix for each problem."),
    ),
    Action(
        "backup",
        phrase("Back up"),
        purpose=phrase("Keep a copy that `boss restore` can bring back."),
        scope=phrase(
            "Writes the database and every stored file into one new file in the data folder's "
            "backups/. Keys and sign-ins are left out. Work goes on meanwhile."
        ),
        risk=phrase("Low. It takes about as much disk space as the data itself."),
        expected=phrase("A backup file, to be copied to another disk."),
    ),
    Action(
        "check-storage",
        phrase("Check storage"),
        purpose=phrase("Find stored data that was altered or lost."),
        scope=phrase("Reads the whole database, the audit chain and every stored file."),
        risk=phrase("None. It changes nothing, but keeps the disk busy for a while."),
        expected=phrase("How many files are sound, and which are not."),
    ),
    Action(
        "restart-bridge",
        phrase("Restart the bridge"),
        purpose=phrase("Free its memory, or get a stuck web chat going."),
        scope=phrase("Ends the browser bridge and its browsers. Sign-ins are kept."),
        risk=phrase("Medium. An answer under way may be lost. Its prompt is not sent again."),
        expected=phrase("The bridge is stopped, and starts afresh when a web chat is used."),
        queue="browser",
    ),
    Action(
        "drain-worker",
        phrase("Drain a worker"),
        purpose=phrase("Let a worker finish before maintenance."),
        scope=phrase("One worker takes no new jobs. Those that it is running go on."),
        risk=phrase("Medium. If it is the only worker, all work and notifications wait."),
        expected=phrase("The worker is drained until you resume or restart it."),
        needs_worker=True,
    ),
    Action(
        "resume-worker",
        phrase("Resume a worker"),
        purpose=phrase("Put a drained worker back to work."),
        scope=phrase("One worker takes jobs again."),
        risk=phrase("Low. Work that was waiting starts, and may spend tokens."),
        expected=phrase("The worker takes jobs."),
        needs_worker=True,
    ),
)
ACTIONS = {action.id: action for action in _ALL}
