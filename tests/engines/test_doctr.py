import os
import sys

import numpy as np
import pymupdf
import pytest

from domain.errors import Unavailable
from engines.ocr.doctr import DETECTOR, RECOGNISER, DoctrOcr

LINE = "The valve 104 opens at 3.5 bar, when the first spring is fitted."


def printed(text, font="tiro"):
    with pymupdf.open() as document:
        page = document.new_page(width=pymupdf.get_text_length(text, font, 11) + 8, height=15)
        page.insert_text((4, 11), text, fontsize=11, fontname=font)
        return np.array(page.get_pixmap(dpi=200, colorspace=pymupdf.csGRAY).pil_image())


def unused(pictures):
    raise AssertionError


@pytest.fixture(scope="module")
def models():
    return pytest.importorskip("doctr.models", reason="the extra `doctr` is not installed")


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("DOCTR_CACHE_DIR", str(tmp_path))
    (tmp_path / "models").mkdir()
    return tmp_path / "models"


@pytest.fixture(scope="module")
def untrained(models):
    return {
        name: getattr(models, name)(pretrained=False, pretrained_backbone=False)
        for name in (DETECTOR, RECOGNISER)
    }


def file_name(model):
    return model.cfg["url"].rpartition("/")[2].partition("&")[0]


@pytest.mark.parametrize("font", ["tiro", "tibo", "helv", "cour"])
def test_a_line_is_read_word_by_word(font):
    def recognise(crops):
        return [(word, 0.8) for word, _ in zip(LINE.split(), crops, strict=True)]

    reading = DoctrOcr(unused, recognise).read_line(printed(LINE, font))
    assert (reading.text, reading.confidence) == (LINE, 0.8)
    assert len(reading.places) == len(reading.certainties) == len(LINE)
    assert list(reading.places) == sorted(reading.places)
    middle = pymupdf.get_text_length("The valve 10", font) / pymupdf.get_text_length(LINE, font)
    assert reading.places[LINE.index("04")] == pytest.approx(middle, abs=0.02)


def test_words_are_joined_into_lines_but_not_across_a_gutter():
    words = [(10, 10, 40, 20), (44, 12, 80, 20), (110, 10, 150, 20), (10, 24, 60, 34)]
    found = np.array([(*np.divide(word, (200, 100, 200, 100)), 0.9) for word in words])
    boxes = DoctrOcr(lambda pages: [{"words": found}], unused).find_text(np.zeros((100, 200), np.uint8))
    assert boxes.round().tolist() == [[10, 10, 80, 20], [10, 24, 60, 34], [110, 10, 150, 20]]


def test_without_the_extra_the_remedy_is_given(monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(Unavailable, match="--extra doctr"):
        DoctrOcr()


def test_missing_or_damaged_weights_give_the_remedy(untrained, cache):
    with pytest.raises(Unavailable, match=r"missing.*Download them once"):
        DoctrOcr()
    (cache / file_name(untrained[DETECTOR])).write_bytes(b"cut short")
    with pytest.raises(Unavailable, match="damaged"):
        DoctrOcr()


def test_the_real_predictors_load_from_the_cache_and_run(untrained, cache):
    """Untrained weights show that the shapes and units fit. They say nothing of accuracy."""
    import torch

    for model in untrained.values():
        torch.save(model.state_dict(), cache / file_name(model))
    engine = DoctrOcr()
    assert torch.get_num_threads() == 1
    assert os.environ["DOCTR_MULTIPROCESSING_DISABLE"] == "TRUE"

    line = printed("valve 104")
    boxes = engine.find_text(line)
    assert boxes.shape[1:] == (4,)
    assert ((boxes >= 0) & (boxes <= line.shape[::-1] * 2)).all()
    reading = engine.read_line(line)
    assert len(reading.places) == len(reading.text)
    assert 0 <= reading.confidence <= 1
    assert engine.read_line(np.full((30, 200), 255, np.uint8)).text == ""
