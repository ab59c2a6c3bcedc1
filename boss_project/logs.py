"""One JSON object a line, with anything shaped like a secret taken out."""

import json
import logging
import re
from datetime import UTC, datetime

# Ours, and those in URLs; the gateway knows the rest. Each match keeps only its first group.
_SECRETS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"((?:/|%2F)login(?:/|%2F))[\w-]+",
        r"\b(boss_)[\w-]{32,}",
        r"(://)[^/\s@]+(?=@)",
        r"([?&][\w.%-]{1,64}=)[^&\s\"']+",
    )
]


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": scrub(record.getMessage()),
        }
        if record.exc_info:
            line["traceback"] = scrub(self.formatException(record.exc_info))
        return json.dumps(line, ensure_ascii=False)


def scrub(text: str) -> str:
    # Imported here: it brings in cryptography, and most commands never log a line.
    from gateway.redaction import hide_secrets

    for secret in _SECRETS:
        text = secret.sub(r"\1[hidden]", text)
    return hide_secrets(text)
