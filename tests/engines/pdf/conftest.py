"""A builder of the PDFs that these tests read."""

import io
import re
import textwrap

import pymupdf
import pytest
from PIL import Image, ImageDraw, ImageFont

from engines.pdf import read_pages

LEFT = (
    "A housing 102 has an inlet 104 and an outlet 106. A diaphragm is clamped between the two halves of "
    "the housing and rests against an annular seat whenever the pressure in the upper chamber equals the "
    "pressure at the inlet. A narrow passage lets water creep into the upper chamber so that the valve "
    "closes slowly and the pipes do not knock. A latching solenoid opens a pilot port in response to a "
    "short pulse from the timer, and stays in position without any further current from the"
)
RIGHT = (
    "battery. In a second embodiment the battery is replaced by a small turbine mounted in the outlet. "
    "The turbine charges a capacitor while water is flowing, and the stored charge is enough to close "
    "the valve and to open it again on the following day. A mesh screen upstream of the turbine keeps "
    "grit away from the blades. Where frost is expected, a drain plug at the lowest point of the housing "
    "lets the owner empty the valve without removing it from the pipe."
)


class PdfBuilder:
    """A PDF under construction, with methods that add typical pages, save it and read it."""

    column_text = f"{LEFT} {RIGHT}"

    def __init__(self, folder):
        self.folder = folder
        self.document = pymupdf.open()

    def page(self, *lines, top=120):
        page = self.document.new_page(width=612, height=792)
        for n, line in enumerate(lines):
            page.insert_text((72, top + 15 * n), line, fontsize=11, fontname="tiro")
        return page

    def columns(self):
        """Add a two-column page of a granted patent, whose text is stored row by row across the columns."""
        page = self.page()
        page.insert_text((280, 50), "9,876,543", fontname="tiro")
        page.insert_text((180, 68), "3", fontname="tiro")
        page.insert_text((425, 68), "4", fontname="tiro")
        columns = [textwrap.wrap(text, 44) for text in (LEFT, RIGHT)]
        for row in range(max(map(len, columns))):
            y = 90 + 12 * row
            for left, lines in zip((72, 318), columns, strict=True):
                if row < len(lines):
                    self._justify(page, left, y, lines[row], last=lines[row].endswith("pipe."))
            if row % 5 == 4:
                page.insert_text((301, y), str(row + 1), fontsize=9, fontname="tiro")
        return page

    @staticmethod
    def _justify(page, x, y, line, last):
        words = line.split()
        widths = [pymupdf.get_text_length(word, "tiro", 11) for word in words]
        space = 3 if last or len(line) < 34 else (222 - sum(widths)) / (len(words) - 1)
        for word, width in zip(words, widths, strict=True):
            page.insert_text((x, y), word, fontsize=11, fontname="tiro")
            x += width + space

    @staticmethod
    def formula(page, text):
        """Write a line in which ^{…} is a superscript and _{…} a subscript."""
        x = 72
        for mark, small, plain in re.findall(r"([_^])\{(.*?)\}|([^_^]+)", text):
            size, y = (7.5, 116 if mark == "^" else 122.2) if mark else (11, 120)
            page.insert_text((x, y), small or plain, fontsize=size, fontname="tiro")
            x += pymupdf.Font("tiro").text_length(small or plain, size)

    def remap_characters(self, page, font, names):
        """Give a font a ToUnicode table that maps the keys of `names` to other characters."""
        pairs = " ".join(f"<{ord(code):02x}> <{ord(name):04x}>" for code, name in names.items())
        table = self.document.get_new_xref()
        self.document.update_object(table, "<<>>")
        ranges = "1 begincodespacerange <00> <ff> endcodespacerange"
        self.document.update_stream(
            table, f"begincmap {ranges} {len(names)} beginbfchar {pairs} endbfchar endcmap".encode()
        )
        [xref] = [entry[0] for entry in page.get_fonts() if font in entry[3]]
        self.document.xref_set_key(xref, "ToUnicode", f"{table} 0 R")

    def read(self, number=1):
        return read_pages(self.save(), number, number)[0]

    def sheet(self):
        """Add a patent's drawing sheet."""
        page = self.page("U.S. Patent        Mar. 3, 2020        Sheet 1 of 2        US 9,876,543 B2", top=60)
        page.draw_rect((150, 200, 450, 400), width=1.5)
        page.draw_circle((300, 500), 60, width=1.5)
        page.insert_text((270, 300), "PUMP 12", fontsize=14)
        page.insert_text((270, 620), "FIG. 1", fontsize=20)
        return page

    def scan(self, page, tilt=0):
        """Replace the last page with a picture of it, skewed by `tilt` degrees."""
        image = page.get_pixmap(dpi=200, colorspace=pymupdf.csGRAY).pil_image()
        self.document.delete_page(page.number)
        scanned = self.page()
        tilted = image.rotate(tilt, Image.Resampling.BILINEAR, fillcolor=255)
        scanned.insert_image(scanned.rect, stream=self.png(tilted))
        return scanned

    @staticmethod
    def picture(word="PUMP"):
        image = Image.new("RGB", (601, 307), "white")
        pen = ImageDraw.Draw(image)
        pen.rectangle((20, 30, 280, 200), outline="black", width=3)
        pen.ellipse((350, 80, 560, 290), outline="red", width=3)
        pen.text((60, 90), word, fill="black", font=ImageFont.load_default(40))
        return image

    @staticmethod
    def png(image):
        buffer = io.BytesIO()
        image.save(buffer, "PNG")
        return buffer.getvalue()

    def save(self, **options):
        return self.write(self.document.tobytes(deflate=True, **options))

    def write(self, data):
        """Write a new file with no extension, as uploads are stored, and return its path."""
        path = self.folder / f"file{len(list(self.folder.iterdir()))}"
        path.write_bytes(data)
        return path


@pytest.fixture
def pdf(tmp_path):
    return PdfBuilder(tmp_path)
