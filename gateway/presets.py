"""Well-known servers, and what a model's name says about who made it."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit


@dataclass(frozen=True)
class Preset:
    label: str
    base_url: str
    protocol: str = "openai-chat"
    # Empty for a server that hosts many vendors' models.
    vendor: str = ""
    needs_key: bool = True


PRESETS = {
    "openai": Preset("OpenAI", "https://api.openai.com/v1", "openai-responses", "openai"),
    "anthropic": Preset("Anthropic", "https://api.anthropic.com/v1", "anthropic", "anthropic"),
    "gemini": Preset(
        "Gemini", "https://generativelanguage.googleapis.com/v1beta/openai", vendor="google"
    ),
    "deepseek": Preset("DeepSeek", "https://api.deepseek.com", vendor="deepseek"),
    "qwen": Preset("Qwen", "https://dashscope.aliyuncs.com/compatible-mode/v1", vendor="alibaba"),
    "kimi": Preset("Kimi", "https://api.moonshot.cn/v1", vendor="moonshot"),
    "glm": Preset("GLM", "https://open.bigmodel.cn/api/paas/v4", vendor="zhipu"),
    "openrouter": Preset("OpenRouter", "https://openrouter.ai/api/v1"),
    "ollama": Preset("Ollama", "http://localhost:11434/v1", needs_key=False),
    "omniroute": Preset("OmniRoute", "http://localhost:20128/v1"),
}

# A pattern in the model's name, its vendor and its family.
_MAKERS = [
    (r"claude|sonnet|opus|haiku", "anthropic", "claude"),
    (r"deepseek", "deepseek", "deepseek"),
    (r"gpt|codex|\bo\d\b", "openai", "gpt"),
    (r"gemini", "google", "gemini"),
    (r"gemma", "google", "gemma"),
    (r"qwen|qwq", "alibaba", "qwen"),
    (r"kimi|moonshot", "moonshot", "kimi"),
    (r"glm", "zhipu", "glm"),
    (r"grok", "xai", "grok"),
    (r"(?<!o)llama", "meta", "llama"),
    (r"mistral|mixtral", "mistral", "mistral"),
    (r"smollm", "huggingface", "smollm"),
]


def preset_at(base_url: str) -> Preset | None:
    host = urlsplit(base_url).netloc
    return next((each for each in PRESETS.values() if urlsplit(each.base_url).netloc == host), None)


def maker_of(model: str, base_url: str) -> tuple[str, str]:
    """The vendor and the family. Either is empty when it cannot be told."""
    for pattern, vendor, family in _MAKERS:
        if re.search(pattern, model, re.I):
            return vendor, family
    preset = preset_at(base_url)
    return (preset.vendor if preset else ""), ""
