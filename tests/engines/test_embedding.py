import os
import pickle
import socket
import subprocess
import sys
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest

from domain.errors import Unavailable
from engines.embedding import OVERLAP_TOKENS, WINDOW_TOKENS, LocalEmbedder, split_into_windows

PINNED = "751bff37182d3f1213fa05d7196b954e230abad9"


@pytest.fixture
def snapshot(tmp_path, monkeypatch):
    """Return the model's folder, still empty, in a cache of the test's own."""
    LocalEmbedder().is_present()  # Lets the embedder be the first to import the hub.
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path))
    root = tmp_path / "models--Xenova--all-MiniLM-L6-v2"
    (root / "snapshots" / PINNED / "onnx").mkdir(parents=True)
    return root / "snapshots" / PINNED


def run_python(code, **variables):
    return subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | variables,
        cwd=Path(__file__).parents[2],
        capture_output=True,
        text=True,
        timeout=20,
    )


def test_a_paraphrase_is_closer_than_another_subject(model):
    query, near, far = model.embed(
        ["cooking food with microwaves", "heating a meal by electromagnetic waves", "a bicycle rack"]
    )
    assert (query.shape, query.dtype) == ((1, 384), np.float32)
    assert np.linalg.norm(query) == pytest.approx(1, abs=1e-5)
    assert (query @ near.T).item() > 0.5 > 0.2 > (query @ far.T).item()


def test_the_end_of_a_long_text_is_seen(model):
    text = "The shaft turns in a bronze bearing. " * 80 + "The cactus flowers in the desert. " * 12
    vectors, query = model.embed([text, "a flowering desert cactus"])
    scores = (vectors @ query.T).ravel()
    assert len(scores) == 4
    assert scores[-1] > scores[0] + 0.15


def test_vectors_do_not_depend_on_the_batch(model):
    [alone] = model.embed(["a valve"])
    empty, together, _ = model.embed(["", "a valve", "a much longer text " * 30])
    assert np.array_equal(alone, together)
    assert np.linalg.norm(empty) == pytest.approx(1, abs=1e-5)


@pytest.mark.parametrize("length", [1, WINDOW_TOKENS, WINDOW_TOKENS + 1, 460, 461, 5000])
def test_windows_overlap_and_cover_every_token(length):
    parts = split_into_windows(range(length))
    assert (parts[0][0], parts[-1][-1]) == (0, length - 1)
    assert {len(part) for part in parts} == {min(length, WINDOW_TOKENS)}
    assert all(before[-1] + 1 - after[0] >= OVERLAP_TOKENS for before, after in pairwise(parts))


def test_it_can_be_sent_to_a_subprocess():
    embedder = LocalEmbedder(may_download=False)
    assert pickle.loads(pickle.dumps(embedder)) == embedder


def test_a_partly_filled_cache_counts_as_absent(snapshot):
    (snapshot / "tokenizer.json").write_text("{}")
    assert not LocalEmbedder().is_present()
    with pytest.raises(Unavailable, match="has not been downloaded"):
        LocalEmbedder().embed(["a valve"])
    with pytest.raises(Unavailable, match="downloads are turned off"):
        LocalEmbedder(may_download=False).download()


def test_a_later_revision_is_not_taken_for_the_default_model(snapshot):
    for name in ("tokenizer.json", "onnx/model.onnx"):
        (snapshot / name).write_text("weights")
    assert LocalEmbedder().is_present()
    snapshot.rename(snapshot.with_name("later"))
    (refs := snapshot.parents[1] / "refs").mkdir()
    (refs / "main").write_text("later")
    assert not LocalEmbedder().is_present()
    assert all(LocalEmbedder(f"{LocalEmbedder().name}@{each}").is_present() for each in ("main", "later"))


def test_the_default_model_gives_the_vectors_that_stores_already_hold(model):
    (vector,) = model.embed(["The valve’s seat (12) is held by a spring, as in § 4 of the Zürich manual."])[0]
    assert vector[:6].tolist() == pytest.approx(
        [-0.008763, 0.069198, -0.056663, -0.070472, -0.013388, 0.105769], abs=1e-5
    )


def test_a_damaged_model_says_what_to_delete(snapshot):
    (snapshot / "tokenizer.json").write_text("{")
    (snapshot / "onnx" / "model.onnx").write_text("cut short")
    with pytest.raises(Unavailable, match="Delete that folder"):
        LocalEmbedder().embed(["a valve"])


def test_without_a_network_the_download_fails_at_once_and_quietly(tmp_path):
    code = """
from domain.errors import Unavailable
from engines.embedding import LocalEmbedder
try:
    LocalEmbedder().download()
except Unavailable as error:
    print(error)
"""
    with socket.socket() as closed_port:
        closed_port.bind(("127.0.0.1", 0))
        endpoint = f"http://127.0.0.1:{closed_port.getsockname()[1]}"
        result = run_python(code, HF_ENDPOINT=endpoint, HF_HUB_CACHE=str(tmp_path), no_proxy="127.0.0.1")
    assert "could not be downloaded" in result.stdout
    assert f"copy {tmp_path}" in result.stdout
    assert result.stderr == ""


def test_asking_for_the_model_imports_nothing_heavy():
    code = """
import sys, engines.embedding, engines.formats
engines.embedding.LocalEmbedder().is_present()
print(sorted({"numpy", "onnxruntime", "tokenizers", "lxml", "PIL", "selectolax"} & set(sys.modules)))
"""
    assert run_python(code).stdout == "[]\n"
