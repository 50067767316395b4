"""Finding and downloading pretrained models. The hub here is a server on loopback."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlparse

import pytest
from sentence_transformers import SentenceTransformer

from pivot_analysis.evaluation.recipe import load_recipe
from pivot_analysis.evaluation.scorers.hub import REVISIONS

COMMIT = "a" * 40
REFUSALS = {
    "gated": (403, "GatedRepo", "Access to model lab/gated is restricted"),
    "misspelt": (404, "RepoNotFound", "Repository not found"),
}
PROGRAM = """
import json, transformers
from pivot_analysis.evaluation.scorers.hub import ModelUnavailableError
from pivot_analysis.evaluation.scorers.pretrained import ModelRunner
from pivot_analysis.evaluation.recipe import ModelUse

transformers.AutoModel.from_pretrained("lab/encoder")  # This caches a part of it.
runner, found = ModelRunner("cpu", None, lambda _: None), {}
for name in ("encoder", "gated", "misspelt"):
    use = ModelUse("encoder", f"lab/{name}")
    try:
        found[name] = runner.vectors(use, ["so good"])[0].tolist(), runner.model(use).revision
    except ModelUnavailableError as error:
        found[name] = str(error), error.transient
print(json.dumps(found))
"""


def serving(folder):
    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            _, _, name, action, *rest = [*urlparse(self.path).path.split("/"), "", ""]
            file = folder.joinpath(*rest[1:])
            status, code, message = REFUSALS.get(name, (404, "EntryNotFound", "Entry not found"))
            headers, body = {"X-Error-Code": code, "X-Error-Message": message}, b""
            if name == "encoder" and action == "resolve" and file.is_file():
                status, body = 200, file.read_bytes()
                headers = {"ETag": f'"{hashlib.sha256(body).hexdigest()}"'}
            self.send_response(status)
            for item in (headers | {"X-Repo-Commit": COMMIT, "Content-Length": len(body)}).items():
                self.send_header(*item)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    return ThreadingHTTPServer(("127.0.0.1", 0), Hub)


@pytest.fixture(scope="module")
def answers(tiny_models, tmp_path_factory):
    """What the program printed, and the right vector of a model that takes its first token."""
    home = tmp_path_factory.mktemp("hub")
    folder = shutil.copytree(tiny_models.encoder, home / "encoder")
    (folder / "1_Pooling").mkdir()
    pooling = {"pooling_mode_cls_token": True, "pooling_mode_mean_tokens": False}
    (folder / "1_Pooling/config.json").write_text(
        json.dumps(pooling | {"word_embedding_dimension": 16})
    )
    modules = [
        {"idx": i, "name": str(i), "path": path, "type": f"sentence_transformers.models.{name}"}
        for i, (name, path) in enumerate([("Transformer", ""), ("Pooling", "1_Pooling")])
    ]
    (folder / "modules.json").write_text(json.dumps(modules))
    with serving(folder) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        environment = os.environ | {"HF_HUB_CACHE": str(home / "cache"), "HF_HUB_OFFLINE": "0"}
        environment |= {"HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}", "no_proxy": "*"}
        command = [sys.executable, "-c", PROGRAM]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        server.shutdown()
    assert done.returncode == 0, done.stderr
    right = SentenceTransformer(str(folder)).encode("so good", normalize_embeddings=True)
    return json.loads(done.stdout), right


def test_a_partly_cached_model_is_completed(answers):
    found, right = answers
    assert found["encoder"] == [pytest.approx(right.tolist(), abs=1e-5), COMMIT]


@pytest.mark.parametrize("name", REFUSALS)
def test_a_refusal_gives_the_hubs_reason(answers, name):
    message, transient = answers[0][name]
    assert REFUSALS[name][2].lower() in message.lower() and not transient


def test_the_models_of_the_fitted_sets_are_pinned():
    recipes = map(load_recipe, ("pretrained", "sentiment", "universal", "multilingual"))
    assert {use.name for each in recipes for use in each.models.values()} == set(REVISIONS)
