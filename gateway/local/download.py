"""Getting a model's files: its weights, configuration and tokenizer, and nothing else."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import Any

from core.phrases import Phrase, phrase
from core.problems import Problem, Refused
from gateway.redaction import hide_secrets

_FILES = [
    *("model*.safetensors", "model.safetensors.index.json", "config.json"),
    *("generation_config.json", "tokenizer*", "special_tokens_map.json", "chat_template.*"),
]
# On a CPU, a longer prompt takes minutes to read.
_LARGEST_WINDOW = 16_384
# The total grows as files start: under this, the weights are not in it yet.
_SMALLEST_WEIGHTS = 50 * 1024**2


def model_folder(model: str, progress: Callable[[Phrase], None]) -> Path:
    """A terminal gets the hub's own progress bar. `progress` hears of every tenth."""
    if (folder := Path(model).expanduser()).is_dir():
        return folder.resolve()
    from huggingface_hub import snapshot_download  # Heavy, and needed once.
    from huggingface_hub.utils.tqdm import tqdm

    told = 0

    class Bar(tqdm):
        done = 0.0

        def update(self, n: float | None = 1) -> Any:
            nonlocal told
            self.done += n or 0
            total = self.total or 0
            if total > _SMALLEST_WEIGHTS and (percent := int(10 * self.done / total) * 10) > told:
                told = percent
                progress(phrase("Downloaded %(percent)s%%.", percent=min(100, percent)))
            return super().update(n)

    progress(phrase("Downloading %(model)s, unless it is already on this machine.", model=model))
    try:
        return Path(snapshot_download(model, allow_patterns=_FILES, tqdm_class=Bar))
    except Exception as error:  # The hub's client has no one base class for its errors.
        reason = phrase(
            "%(model)s could not be downloaded (%(why)s). Check the network and the free disk "
            "space, or set BOSS_LOCAL_MODEL to another hub id or to a folder.",
            model=model,
            why=hide_secrets(str(error)).strip().partition("\n")[0][:300],
        )
        raise Problem("local_model_missing", reason) from error


def window_of(folder: Path) -> int:
    try:
        config = json.loads((folder / "config.json").read_bytes())
        next(folder.glob("*.safetensors"))
    except (OSError, ValueError, StopIteration):
        reason = phrase(
            "That model has no config.json or no safetensors weights. Set BOSS_LOCAL_MODEL to "
            "one that has both."
        )
        raise Refused("local_model_unusable", reason) from None
    return min(int(config.get("max_position_embeddings", _LARGEST_WINDOW)), _LARGEST_WINDOW)
