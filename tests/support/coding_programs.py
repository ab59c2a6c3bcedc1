"""The real coding programs, installed from npm for tests alone. No other copy is ever used."""

import subprocess

from tests.support.paths import ROOT

FOLDER = ROOT / ".tools" / "coding-clis"
PACKAGES = ["@openai/codex@0.177.4", "@anthropic-ai/claude-code@2.1.358", "opencode-ai@1.19.5"]
PROGRAMS = {
    f"{name}-cli": FOLDER / "node_modules" / ".bin" / name
    for name in ("codex", "claude", "opencode")
}
# Runs the command that follows it in a new network namespace.
LOOPBACK_ONLY = [
    *("unshare", "--map-root-user", "--net"),
    *("sh", "-c", 'ip link set lo up && exec "$@"', "sh"),
]


def install():
    if not all(program.exists() for program in PROGRAMS.values()):
        FOLDER.mkdir(parents=True, exist_ok=True)
        subprocess.run(["npm", "install", "--prefix", FOLDER, *PACKAGES], check=True)
