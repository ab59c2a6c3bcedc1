"""A real Ollama on loopback, serving a small real model under the name `Ollama.model`."""

import os
import shutil
import subprocess

import httpx

from tests.support.paths import ROOT
from tests.support.processes import Process, free_port, wait_until

TOOLS = ROOT / ".tools"
PROGRAM = TOOLS / "ollama" / "bin" / "ollama"
_TEMPLATE = (
    "{{ range .Messages }}<|im_start|>{{ .Role }}\n{{ .Content }}<|im_end|>\n{{ end }}"
    "<|im_start|>assistant\n"
)
# One thread: several spin while they wait for each other, and crawl on a busy machine.
_PARAMETERS = "PARAMETER stop <|im_end|>\nPARAMETER num_thread 1\n"


class Ollama:
    """A context manager. The converted model is kept in .tools, so only the first run is slow."""

    def __init__(self, folder, repository="HuggingFaceTB/SmolLM2-360M-Instruct", window=4096):
        self.folder, self.repository = folder, repository
        self.model = repository.rpartition("/")[2].lower()
        self.origin = f"http://127.0.0.1:{free_port()}"
        self.url = f"{self.origin}/v1"
        self._env = {
            "PATH": os.defpath,
            "HOME": str(folder),
            "OLLAMA_HOST": self.origin,
            "OLLAMA_MODELS": str(TOOLS / "ollama-models"),
            "OLLAMA_CONTEXT_LENGTH": str(window),
            "OLLAMA_NO_CLOUD": "1",
        }

    def __enter__(self):
        if not PROGRAM.exists():
            assert shutil.which("micromamba"), "Installing Ollama for tests needs micromamba."
            prefix = ["-p", TOOLS / "ollama", "-c", "conda-forge", "ollama=0.24.0=cpu*"]
            subprocess.run(["micromamba", "create", "-y", "-q", *prefix], check=True)
        self.process = Process([PROGRAM, "serve"], self.folder / "ollama", env=self._env)
        try:
            if self.model not in wait_until(self._tags, lambda: self.process.err):
                self._import()
        except BaseException:
            self.process.end_group()
            raise
        return self

    def __exit__(self, *error):
        self.process.end_group()

    def _tags(self):
        try:
            return httpx.get(f"{self.origin}/api/tags", trust_env=False).text
        except httpx.TransportError:
            return None

    def _import(self):
        from gateway.local.download import model_folder

        weights = self.folder / "weights"
        # Ollama does not follow the links that the hub's cache is made of.
        shutil.copytree(model_folder(self.repository, lambda step: None), weights)
        recipe = self.folder / "Modelfile"
        recipe.write_text(f'FROM {weights}\nTEMPLATE """{_TEMPLATE}"""\n{_PARAMETERS}')
        command = [PROGRAM, "create", self.model, "-q", "q8_0", "-f", recipe]
        subprocess.run(command, env=self._env, check=True, capture_output=True)
        shutil.rmtree(weights)
