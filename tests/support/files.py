"""Generates small documents and pictures for tests, and searches files for leftover text."""

import base64
import io
import random
from pathlib import Path

import pymupdf
from PIL import Image, ImageDraw

EXAMPLES = Path(__file__).parents[2] / "examples" / "files"


def prose(topic, paragraphs=1):
    """Return the bytes of a text about `topic`, with eight numbered sentences in each paragraph."""
    sentences = (
        f"The {topic} of part {number} is held by a spring and turns on a pin." for number in range(10**6)
    )
    return "\n\n".join(" ".join(next(sentences) for _ in range(8)) for _ in range(paragraphs)).encode()


def drawing(seed, changed=0):
    """Return a PNG of random shapes. The same `seed` with another `changed` gives a near-duplicate."""
    rng = random.Random(seed)
    picture = Image.new("L", (320, 240), 255)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((5, 5, 314, 234), outline=0, width=2)
    for _ in range(9):
        x, y = rng.randrange(10, 240), rng.randrange(10, 170)
        pen.ellipse((x, y, x + rng.randrange(20, 70), y + rng.randrange(20, 60)), fill=0)
    if changed:
        pen.rectangle((290, 12 * changed, 298, 12 * changed + 8), fill=0)
    return png(picture)


def png(picture):
    saved = io.BytesIO()
    picture.save(saved, "PNG")
    return saved.getvalue()


def web_page(topic, *pictures, caption=None):
    """Return an HTML page with a paragraph about `topic` and the pictures embedded as figures."""
    figures = "".join(
        f'<figure><img src="data:image/png;base64,{base64.b64encode(picture).decode()}">'
        f"{f'<figcaption>{caption}</figcaption>' if caption else ''}</figure>"
        for picture in pictures
    )
    return f"<!doctype html><html><body><p>{prose(topic).decode()}</p>{figures}</body></html>".encode()


def pdf(*topics, sentences=24, stamp=None, **save_options):
    """Return a PDF with one page of text for each topic, and any `stamp` at the foot of each page."""
    with pymupdf.open() as document:
        for topic in topics:
            text = "pin.".join(prose(topic, 3).decode().split("pin.")[:sentences]) + "pin."
            document.new_page().insert_textbox((72, 72, 520, 760), text, fontsize=11)
            if stamp:
                document[-1].insert_text((220, 820), stamp, fontsize=9)
        return document.tobytes(**save_options)


def files_containing(folder, word):
    """Return the names of the files under a folder that contain `word`, given as lowercase bytes."""
    return [
        path.name for path in Path(folder).rglob("*") if path.is_file() and word in path.read_bytes().lower()
    ]
