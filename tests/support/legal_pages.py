"""Builds transcripts, pleadings, briefs and books as PDFs, and reads them back with their cites."""

import io
import textwrap

import pymupdf
from PIL import Image

from domain.documents.citations import CiteMap
from domain.documents.cite_lookup import resolve_cite
from domain.documents.content import ContentType
from engines.layout import assemble
from engines.pdf import count_pages, read_pages

TOPICS = ["pump", "valve", "motor", "hopper", "burner", "filter", "nozzle", "piston"]
PARTS = ["cover", "shaft", "spring", "washer", "handle", "bracket", "gasket", "bearing"]


def prose(topic, sentences):
    """Return a paragraph in which no two sentences are alike."""
    return " ".join(
        f"The {PARTS[n % 8]} of the {topic} was taken out on day {n + 3} and was found to be badly worn."
        for n in range(sentences)
    )


def spoken(page, *, count=25, question="Q.  ", answer="A.  ", hanging=False):
    """Return the rows of one page of testimony. Its last answer runs on to the first row of the next page."""
    topic, label, rest = TOPICS[page % 8], *((0, 4) if hanging else (4, 0))
    rows = [" " * rest + f"we sold the {TOPICS[(page - 1) % 8]}."]
    for n in range(count):
        part = PARTS[n % 8]
        rows += [
            " " * label + f"{question}Who made the {topic} {part}?",
            " " * label + f"{answer}The {topic} {part} came from Mr.",
            " " * rest + "Ames. It was made of brass.",
        ]
    return [*rows[: count - 1], " " * label + f"{answer}That was in the year before"]


class Sheets:
    """A PDF under construction."""

    def __init__(self, folder):
        self.path = folder / "legal.pdf"
        self.document = pymupdf.open()

    def sheet(self, width=612, height=792):
        self.page = self.document.new_page(width=width, height=height)
        return self

    def write(self, x, y, text, size=12, font="cour", **options):
        self.page.insert_text((x, y), text, fontsize=size, fontname=font, **options)

    def rows(self, x, y, rows, pitch, size=12, font="cour"):
        """Write rows of text, one below another. Leading spaces indent a row by the width of a digit each."""
        writer, face = pymupdf.TextWriter(self.page.rect), pymupdf.Font(font)
        for n, row in enumerate(rows):
            if row.strip():
                indent = face.text_length("0", size) * (len(row) - len(row.lstrip()))
                writer.append((x + indent, y + pitch * n), row.strip(), face, size)
        writer.write_text(self.page)

    def numbered(self, x, y, rows, pitch, size=12, font="cour", *, count=25, gap=2, skip=()):
        """Write rows with line numbers to their left, `gap` characters away."""
        self.rows(x, y, [f"{n:2}" * (n not in skip) for n in range(1, count + 1)], pitch, size, font)
        self.rows(x + (2 + gap) * pymupdf.Font(font).text_length("0", size), y, rows, pitch, size, font)

    def paragraphs(self, x, y, texts, pitch, width=78, size=12, indent=6):
        """Write paragraphs in proportional type, and return the y of the next line."""
        rows = wrap(texts, width, indent)
        self.rows(x, y, rows, pitch, size, "tiro")
        return y + pitch * len(rows)

    def scan(self, tilt=0.0, dpi=200):
        """Replace the last sheet with a picture of it."""
        image = self.page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY).pil_image()
        saved = io.BytesIO()
        image.rotate(tilt, Image.Resampling.BILINEAR, fillcolor=255).save(saved, "PNG", compress_level=1)
        _, _, width, height = self.page.rect
        self.document.delete_page(self.page.number)
        self.sheet(width, height).page.insert_image(self.page.rect, stream=saved.getvalue())

    def read(self):
        self.document.save(self.path)
        return read_pdf(self.path)


def wrap(texts, width, indent=6):
    return [row for text in texts for row in textwrap.wrap(text, width, initial_indent=" " * indent)]


def read_pdf(path):
    return Cited(assemble(read_pages(path, 1, count_pages(path))), ContentType.PDF)


class Cited:
    """A document's text, with look-ups from quotations to cites and back."""

    def __init__(self, document, content_type):
        self.document, self.text = document, document.text
        self.cite_map = CiteMap.of(document, content_type)
        self.blocks = [self.text[block.start : block.end] for block in document.blocks]

    def place(self, quotation):
        start = self.text.index(quotation)
        return self.cite_map.place(start, start + len(quotation))

    def label(self, quotation):
        return self.place(quotation).label

    def at(self, cite):
        span = resolve_cite(cite, self.cite_map, len(self.text))
        return span and self.text[span.start : span.end]
