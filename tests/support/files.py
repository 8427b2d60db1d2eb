"""Small documents, made on the spot."""

import base64
import io
import random
from pathlib import Path

import pymupdf
from PIL import Image, ImageDraw

EXAMPLES = Path(__file__).parents[2] / "examples" / "files"


def prose(topic, paragraphs=1):
    sentences = (
        f"The {topic} of part {number} is held by a spring and turns on a pin." for number in range(10**6)
    )
    return "\n\n".join(" ".join(next(sentences) for _ in range(8)) for _ in range(paragraphs)).encode()


def drawing(seed, changed=0):
    """Drawings of one seed look alike, and are identical if `changed` is too."""
    chance = random.Random(seed)
    picture = Image.new("L", (320, 240), 255)
    pen = ImageDraw.Draw(picture)
    pen.rectangle((5, 5, 314, 234), outline=0, width=2)
    for _ in range(9):
        x, y = chance.randrange(10, 240), chance.randrange(10, 170)
        pen.ellipse((x, y, x + chance.randrange(20, 70), y + chance.randrange(20, 60)), fill=0)
    if changed:
        pen.rectangle((290, 12 * changed, 298, 12 * changed + 8), fill=0)
    return png(picture)


def png(picture):
    saved = io.BytesIO()
    picture.save(saved, "PNG")
    return saved.getvalue()


def web_page(topic, *pictures, caption=None):
    figures = "".join(
        f'<figure><img src="data:image/png;base64,{base64.b64encode(picture).decode()}">'
        f"{f'<figcaption>{caption}</figcaption>' if caption else ''}</figure>"
        for picture in pictures
    )
    return f"<!doctype html><html><body><p>{prose(topic).decode()}</p>{figures}</body></html>".encode()


def pdf(*topics, sentences=24, stamp=None, **save_options):
    """A page for each topic."""
    with pymupdf.open() as document:
        for topic in topics:
            text = "pin.".join(prose(topic, 3).decode().split("pin.")[:sentences]) + "pin."
            document.new_page().insert_textbox((72, 72, 520, 760), text, fontsize=11)
            if stamp:
                document[-1].insert_text((220, 820), stamp, fontsize=9)
        return document.tobytes(**save_options)


def holding(folder, word):
    return [
        path.name for path in Path(folder).rglob("*") if path.is_file() and word in path.read_bytes().lower()
    ]
