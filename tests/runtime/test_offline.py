"""What Leadline needs from outside the machine: its models, once."""

import os
from pathlib import Path

import pytest

from domain.errors import Unavailable
from engines import runtime
from tests.support.command import Command
from tests.support.files import EXAMPLES

# Python runs this first in every process, the subprocesses too. It stops what it notes.
WATCH = """
import os, socket, sys

def watch(event, details):
    opens = event in ("socket.connect", "socket.sendto") and details[0].family != socket.AF_UNIX
    if opens or event in ("socket.getaddrinfo", "socket.gethostbyname"):
        with open(os.environ["NOTES"], "a") as notes:
            print(event, details, file=notes)
        raise OSError("There is no network.")

sys.addaudithook(watch)
with open(os.environ["NOTES"], "a") as notes:
    print("started", file=notes)
"""


@pytest.mark.slow
def test_with_its_models_the_default_pipeline_opens_no_connection(model, tmp_path):
    command = Command(tmp_path, download_models=True)
    command.environment["HF_HOME"] = os.environ.get("HF_HOME", str(Path.home() / ".cache" / "huggingface"))
    assert f"{model.name} is in " in command("models", "download").stdout

    (tmp_path / "sitecustomize.py").write_text(WATCH)
    path = os.pathsep.join(filter(None, (str(tmp_path), os.environ.get("PYTHONPATH"))))
    command.environment |= {"PYTHONPATH": path, "NOTES": str(notes := tmp_path / "notes")}
    assert "READY" in command("ingest", EXAMPLES / "us99000001-watering-stand.pdf").stdout
    found = command("search", "irrigation for a houseplant", "--first", 100)
    assert ("watering-stand" in found.stdout, found.stderr) == (True, "")
    assert "embedding model" not in command("status").stderr
    noted = notes.read_text().splitlines()
    assert set(noted) == {"started"}
    assert len(noted) > 3, "subprocesses were watched too"


@pytest.mark.slow
def test_status_names_the_models_that_are_missing(tmp_path):
    said = Command(tmp_path, parser_model="absent_model")("status").stderr
    assert "Missing: the embedding model Xenova/all-MiniLM-L6-v2" in said
    assert "Missing, for knowledge graphs only" in said


def test_a_gpu_is_used_only_if_it_is_asked_for_and_there(monkeypatch):
    monkeypatch.setattr(os, "environ", dict(os.environ))
    monkeypatch.setattr("onnxruntime.InferenceSession", lambda model, options, providers: providers)
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CPUExecutionProvider"])
    with pytest.raises(Unavailable, match="Install onnxruntime-gpu"):
        runtime.use_gpu()
    monkeypatch.setattr("onnxruntime.get_available_providers", lambda: ["CUDAExecutionProvider"])
    assert runtime.open_model(b"") == ["CPUExecutionProvider"]
    runtime.use_gpu()
    (first, _), fallback = runtime.open_model(b"")
    assert (first, fallback) == ("CUDAExecutionProvider", "CPUExecutionProvider")
