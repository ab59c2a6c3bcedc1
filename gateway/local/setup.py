"""Installing, downloading and registering the built-in model."""

import importlib
import importlib.util
import os
import shutil
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from core import audit, locks
from core.db import release_connection
from core.phrases import Phrase, phrase
from core.problems import Problem
from gateway import channels
from gateway.local.download import model_folder, window_of
from gateway.models import Channel
from gateway.redaction import hide_secrets

PROTOCOL = "built-in"
DEFAULT_MODEL = "HuggingFaceTB/SmolLM2-1.7B-Instruct"
ENGINE = "mistralrs==0.9.5"
Progress = Callable[[Phrase], None]


def ensure_local_channel(
    progress: Progress = lambda _: None, *, actor: str = audit.OWNER
) -> Channel:
    """The built-in model's channel, set up first if need be. It is quick once that is done."""
    model = os.environ.get("BOSS_LOCAL_MODEL") or DEFAULT_MODEL
    with locks.lock("local-setup"):
        in_use = channels.channels_in_use()
        channel = next((each for each in in_use if each.protocol == PROTOCOL), None)
        release_connection()
        _install_engine(progress)
        if channel and _is_ready(channel, model):
            return channel
        folder = model_folder(model, progress)
        settings: dict[str, Any] = {
            "config": {"folder": str(folder), "asked": model},
            "window": window_of(folder),
        }
        # A folder's path is not shown as a model's name.
        label = folder.name if Path(model).expanduser().is_dir() else model
        progress(phrase("Loading %(model)s, and testing it.", model=label))
        if channel:
            channel = channels.update_channel(channel, actor=actor, model=label, **settings)
            return channels.retest_channel(channel, actor=actor)
        name = PROTOCOL if any(each.name == "local" for each in in_use) else "local"
        return channels.add_channel(name, PROTOCOL, actor=actor, model=label, **settings)


def _is_ready(channel: Channel, model: str) -> bool:
    same = channel.enabled and channel.config.get("asked") == model
    return same and (Path(channel.config["folder"]) / "config.json").exists()


def _install_engine(progress: Progress) -> None:
    if importlib.util.find_spec("mistralrs"):
        return
    progress(phrase("Installing %(package)s, about 80 MB.", package=ENGINE))
    command = [sys.executable, "-m", "pip", "install"]
    # An environment made by uv has no pip.
    if not importlib.util.find_spec("pip") and (uv := shutil.which("uv")):
        command = [uv, "pip", "install", "--python", sys.executable]
    done = subprocess.run(
        [*command, "--only-binary", ":all:", ENGINE],
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
        errors="replace",
    )
    if done.returncode:
        reason = phrase(
            "The built-in model's engine could not be installed (%(why)s). Install %(package)s "
            "yourself, or add another channel.",
            why=hide_secrets(done.stderr.strip().rpartition("\n")[2]),
            package=ENGINE,
        )
        raise Problem("local_engine_missing", reason)
    importlib.invalidate_caches()
