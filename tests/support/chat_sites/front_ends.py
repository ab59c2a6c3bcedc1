"""Real chat front ends, each installed into its own environment under .tools/ on first use."""

import os
import shutil
import subprocess
import sys
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import urljoin

import httpx
from filelock import FileLock

from tests.support.paths import ROOT
from tests.support.processes import Process, free_port, wait_until

APPS = Path(__file__).with_name("apps")
OPEN_WEBUI_ACCOUNT = {"email": "owner@example.com", "password": "loopback-only-123"}
_OPEN_WEBUI_EXTRAS = """VERSION_UPDATE_CHECK OLLAMA_API COMMUNITY_SHARING PERSISTENT_CONFIG
PIP_INSTALL_FRONTMATTER_REQUIREMENTS CODE_EXECUTION CODE_INTERPRETER TITLE_GENERATION
TAGS_GENERATION FOLLOW_UP_GENERATION"""


@dataclass
class FrontEnd:
    packages: str
    command: str
    settings: dict = field(default_factory=dict)


FRONT_ENDS = {
    "gradio": FrontEnd(
        "gradio~=6.34.0 httpx",
        "python gradio_chat.py",
        {"GRADIO_ANALYTICS_ENABLED": "False", "GRADIO_SSR_MODE": "False"},
    ),
    "chainlit": FrontEnd(
        "chainlit~=2.12.0 httpx",
        "chainlit run chainlit_chat.py --headless --host 127.0.0.1 --port {port}",
        {"TRACELOOP_TELEMETRY": "false"},
    ),
    "shiny": FrontEnd(
        "shiny~=1.8.0 shinychat httpx", "shiny run --host 127.0.0.1 --port {port} shiny_chat.py"
    ),
    "nicegui": FrontEnd("nicegui~=4.2.0 httpx", "python nicegui_chat.py"),
    "streamlit": FrontEnd(
        "streamlit~=1.69.0 httpx",
        "streamlit run streamlit_chat.py --server.address 127.0.0.1 --server.port {port}"
        " --server.headless true --browser.gatherUsageStats false --server.fileWatcherType none",
    ),
    "panel": FrontEnd(
        "panel~=1.9.6 linkify-it-py~=2.0.3 httpx",
        "panel serve panel_chat.py --address 127.0.0.1 --port {port} --index panel_chat"
        " --allow-websocket-origin 127.0.0.1:{port}",
        {"BOKEH_RESOURCES": "server"},
    ),
    "open-webui": FrontEnd(
        "open-webui==0.12.4",
        "open-webui serve --host 127.0.0.1 --port {port}",
        {
            "DATA_DIR": "{folder}",
            "OFFLINE_MODE": "true",
            "OPENAI_API_BASE_URL": "{model}",
            "OPENAI_API_KEY": "none",
            "DEFAULT_MODELS": "scripted",
            "DEFAULT_USER_ROLE": "user",
            "RAG_EMBEDDING_ENGINE": "openai",
            "BYPASS_EMBEDDING_AND_RETRIEVAL": "true",
            "ANONYMIZED_TELEMETRY": "false",
            "CORS_ALLOW_ORIGIN": "http://127.0.0.1:{port}",
            "WEBUI_SECRET_KEY": "a-key-for-tests-on-loopback-only-000",
            "WEBUI_ADMIN_EMAIL": OPEN_WEBUI_ACCOUNT["email"],
            "WEBUI_ADMIN_PASSWORD": OPEN_WEBUI_ACCOUNT["password"],
            **{f"ENABLE_{feature}": "false" for feature in _OPEN_WEBUI_EXTRAS.split()},
        },
    ),
}

# Open WebUI requires these for local embeddings, which are off. They would bring in PyTorch.
_WITHOUT_TORCH = """
import importlib.metadata as metadata
for need in metadata.requires("open-webui"):
    if "extra ==" not in need and not need.startswith(("sentence-transformers", "accelerate")):
        print(need)
"""


def _pip_install(python, *arguments):
    uv = shutil.which("uv")
    installer = [uv, "pip", "install", "-p", python] if uv else [python, "-m", "pip", "install"]
    subprocess.run([*installer, "-q", *arguments], check=True)


def install(name):
    """The front end's `bin` folder."""
    venv = ROOT / ".tools" / "chat-sites" / name
    venv.parent.mkdir(parents=True, exist_ok=True)
    packages, stamp, python = FRONT_ENDS[name].packages, venv / "installed", venv / "bin/python"
    with FileLock(venv.with_suffix(".lock")):
        if not (stamp.exists() and stamp.read_text() == packages):
            subprocess.run([sys.executable, "-m", "venv", "--clear", venv], check=True)
            if name == "open-webui":
                _pip_install(python, "--no-deps", packages)
                needs = subprocess.check_output([python, "-c", _WITHOUT_TORCH], text=True)
                _pip_install(python, *needs.splitlines())
            else:
                _pip_install(python, *packages.split())
            stamp.write_text(packages)
    return venv / "bin"


@contextmanager
def serve(name, model, folder, port=None):
    """Run a front end in `folder`, answered by `model`. Yields its URL."""
    programs, front_end, port = install(name), FRONT_ENDS[name], port or free_port()
    shutil.copytree(APPS, folder, dirs_exist_ok=True)
    values = {"port": port, "model": urljoin(model.url, "/v1"), "folder": folder}
    environment = {
        "PATH": f"{programs}{os.pathsep}{os.defpath}",
        "HOME": str(folder),
        "PORT": str(port),
        "MODEL_URL": values["model"],
        "DO_NOT_TRACK": "1",
        "HF_HUB_OFFLINE": "1",
        "OTEL_SDK_DISABLED": "true",
        **{key: value.format(**values) for key, value in front_end.settings.items()},
    }
    command = front_end.command.format(**values).split()
    server = Process(command, folder / "server", cwd=folder, env=environment)
    url = f"http://127.0.0.1:{port}/"

    def is_up():
        assert server.poll() is None, f"{name} did not start:\n{server.err[-3000:]}"
        with suppress(httpx.TransportError):
            return httpx.get(url, trust_env=False, timeout=60)

    try:
        wait_until(is_up, f"{name} to start", timeout=280)
        yield url
    finally:
        server.end_group()
