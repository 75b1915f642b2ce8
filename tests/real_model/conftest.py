"""A real, tiny language model served by Ollama. It proves the plumbing, not the economics."""

import os
import shutil
import socket
import subprocess
import time

import pytest

from tests.parts import need

WEIGHTS = "HuggingFaceTB/SmolLM2-135M-Instruct"
# One thread, because two that compete with other tests for a core are many times slower.
MODELFILE = '''FROM {weights}
TEMPLATE """{{{{ range .Messages }}}}<|im_start|>{{{{ .Role }}}}
{{{{ .Content }}}}<|im_end|>
{{{{ end }}}}<|im_start|>assistant
"""
PARAMETER stop <|im_end|>
PARAMETER num_thread 1
'''


@pytest.fixture(scope="module")
def real_model(tmp_path_factory):
    """The settings of a seat that this model plays. As `smol-short`, it has a context of 1,024 tokens."""
    from huggingface_hub import snapshot_download

    ollama = need(shutil.which("ollama"), "Ollama is not installed; put `ollama` on PATH")
    home = tmp_path_factory.mktemp("ollama")
    try:
        cached = snapshot_download(WEIGHTS, allow_patterns=["*.json", "*.txt", "model.safetensors"])
    except OSError as error:
        cached = need(None, f"{WEIGHTS} cannot be downloaded: {error}")
    # Copied because Ollama does not follow the cache's links.
    (home / "Modelfile").write_text(MODELFILE.format(weights=shutil.copytree(cached, home / "weights")))
    with socket.create_server(("127.0.0.1", 0)) as free:
        host = f"127.0.0.1:{free.getsockname()[1]}"
    settings = {
        "HOME": str(home),
        "OLLAMA_HOST": host,
        "OLLAMA_NO_CLOUD": "1",
        "OLLAMA_CONTEXT_LENGTH": "4096",
    }
    env = os.environ | settings | {"OLLAMA_MODELS": str(home / "models")}
    with (
        (home / "log").open("w") as log,
        subprocess.Popen([ollama, "serve"], env=env, stdout=log, stderr=log) as server,
    ):
        try:
            while subprocess.run([ollama, "list"], env=env, capture_output=True).returncode:
                assert server.poll() is None, (home / "log").read_text()
                time.sleep(0.2)
            create = [ollama, "create", "smol", "-q", "q8_0", "-f", home / "Modelfile"]
            subprocess.run(create, env=env, check=True, capture_output=True)
            (home / "Modelfile").write_text("FROM smol\nPARAMETER num_ctx 1024\n")
            create = [ollama, "create", "smol-short", "-f", home / "Modelfile"]
            subprocess.run(create, env=env, check=True, capture_output=True)
            yield {
                "kind": "llm",
                "model": "smol",
                "base_url": f"http://{host}/v1",
                "temperature": 0.7,
                "memory": 1,
                "token_limit": 200,
            }
        finally:
            server.terminate()
