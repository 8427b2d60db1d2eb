import io
from pathlib import Path

import pytest
from PIL import Image

from engines.formats import detect, read_pictures, read_text
from tests.support.word import word_file


@pytest.fixture
def docx():
    """Return a builder of a DOCX from its body's XML, pictures by id, and other parts such as `numbering`."""
    return word_file


@pytest.fixture
def picture_bytes():
    def encode(size=(8, 6), mode="RGB", colour="red", form="PNG"):
        output = io.BytesIO()
        Image.new(mode, size, colour).save(output, form)
        return output.getvalue()

    return encode


@pytest.fixture
def save_file(tmp_path):
    def save(data):
        path = tmp_path / "upload"
        path.write_bytes(data.encode() if isinstance(data, str) else data)
        return path

    return save


@pytest.fixture
def text_of(save_file):
    def read(data):
        path = save_file(data)
        return read_text(path, detect(path)).text

    return read


@pytest.fixture
def pictures_of(save_file):
    def read(data):
        path = save_file(data)
        return read_pictures(path, detect(path))

    return read


@pytest.fixture
def document_of(save_file):
    def read(data):
        path = save_file(data)
        return read_text(path, detect(path))

    return read


@pytest.fixture
def blocks_of(document_of):
    """Return a reader that lists each block's kind, text, and any level or paragraph number."""

    def read(data):
        document = document_of(data)
        return [
            (it.kind, document.text[it.start : it.end], *filter(None, (it.level, it.paragraph)))
            for it in document.blocks
        ]

    return read


@pytest.fixture
def seen_in(document_of):
    """Return a reader that gives a file's text, followed by the kind of each of its notices."""

    def read(data):
        document = document_of(data)
        return document.text, *(notice.kind for notice in document.notices)

    return read


@pytest.fixture
def sample():
    return lambda name: (Path(__file__).parents[2] / "fixtures" / name).read_bytes()
