"""The optimised recogniser, compared with the installed RapidOCR model."""

import tomllib
from importlib.metadata import version

import numpy as np
import onnx
import pytest
from packaging.requirements import Requirement

from domain.errors import Unavailable
from engines.ocr.rapid import optimiser
from engines.ocr.rapid.model_files import RECOGNISER, model_path
from engines.runtime import open_model


@pytest.fixture
def published():
    return onnx.load(model_path(RECOGNISER))


def optimised(model, folder):
    onnx.save(model, folder / "model.onnx")
    return optimiser.optimise_recogniser(folder / "model.onnx", quantised=False)


def test_the_rewritten_model_gives_the_likelihoods_of_the_published_one(published, tmp_path):
    line = np.random.default_rng(1).uniform(-1, 1, (1, 3, 48, 64)).astype(np.float32)
    given = {published.graph.input[0].name: line}
    (expected,) = open_model(model_path(RECOGNISER)).run(None, given)
    published.graph.node.append(onnx.helper.make_node("Identity", ["fetch_name_0"], ["renamed"]))
    published.graph.output[0].name = "renamed"
    recogniser = optimised(published, tmp_path)
    (features,) = open_model(recogniser.model).run(None, given)
    exponentials = np.exp(features @ recogniser.weights + recogniser.bias)
    assert np.allclose(exponentials / exponentials.sum(axis=-1, keepdims=True), expected, atol=1e-4)


def multiply_the_bias(model):
    next(node for node in reversed(model.graph.node) if node.op_type == "Add").op_type = "Mul"


def list_one_character_more(model):
    next(note for note in model.metadata_props if note.key == "character").value += "\n☃"


def pool_otherwise(model):
    next(node for node in model.graph.node if node.op_type == "AveragePool").attribute[0].ints[1] = 4


@pytest.mark.parametrize("alter", [multiply_the_bias, list_one_character_more, pool_otherwise])
def test_a_model_of_another_shape_is_refused(published, tmp_path, alter):
    alter(published)
    with pytest.raises(Unavailable, match=r"rapidocr [\d.]+ cannot be used"):
        optimised(published, tmp_path)


def test_a_missing_model_is_named():
    with pytest.raises(Unavailable, match=r"has no absent\.onnx"):
        model_path("absent.onnx")


def test_no_later_series_of_rapidocr_is_accepted(pytestconfig):
    project = tomllib.loads((pytestconfig.rootpath / "pyproject.toml").read_text())["project"]
    (wanted,) = (each for each in map(Requirement, project["dependencies"]) if each.name == "rapidocr")
    major, minor, *_ = version("rapidocr").split(".")
    assert version("rapidocr") in wanted.specifier
    assert f"{major}.{int(minor) + 1}.0" not in wanted.specifier
