import io
import zipfile
from pathlib import Path

import pytest
from PIL import Image

from engines.formats import detect, read_pictures, read_text

OFFICE = "http://schemas.openxmlformats.org/officeDocument/2006"
NAMESPACES = {
    "w": "http://schemas.openxmlformats.org/wordprocessingml/2006/main",
    "a": "http://schemas.openxmlformats.org/drawingml/2006/main",
    "mc": "http://schemas.openxmlformats.org/markup-compatibility/2006",
    "m": f"{OFFICE}/math",
    "r": f"{OFFICE}/relationships",
}


def word_part(root, content):
    declarations = " ".join(f'xmlns:{prefix}="{name}"' for prefix, name in NAMESPACES.items())
    return f"<w:{root} {declarations}>{content}</w:{root}>"


def relationships(links):
    items = "".join(
        f'<Relationship Id="{name}" Type="{OFFICE}/relationships/{kind}" Target="{target}"/>'
        for name, kind, target in links
    )
    namespace = "http://schemas.openxmlformats.org/package/2006/relationships"
    return f'<Relationships xmlns="{namespace}">{items}</Relationships>'


@pytest.fixture
def docx():
    """Return a builder of a DOCX from its body's XML, pictures by id, and other parts such as `numbering`."""

    def build(body, *, media=None, prologue="", main="word/document.xml", **parts):
        media = media or {}
        links = [(name, name, f"{name}.xml") for name in parts]
        links += [(name, "image", f"media/{name}") for name in media]
        output = io.BytesIO()
        with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("_rels/.rels", relationships([("main", "officeDocument", main)]))
            archive.writestr(main, prologue + word_part("document", f"<w:body>{body}</w:body>"))
            archive.writestr("word/_rels/document.xml.rels", relationships(links))
            for name, content in parts.items():
                archive.writestr(f"word/{name}.xml", word_part(name, content))
            for name, data in media.items():
                archive.writestr(f"word/media/{name}", data)
        return output.getvalue()

    return build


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
def sample():
    return lambda name: (Path(__file__).parents[2] / "fixtures" / name).read_bytes()
