"""The drawings of the watering stand, and its maker's logo, as PNG files."""

import io
import math
from itertools import pairwise
from typing import Any

from PIL import Image
from typesetting import BLACK, SANS, SANS_BOLD, Colour, pdf, write

GREEN = (0.13, 0.42, 0.30)
WHITE = (1.0, 1.0, 1.0)

Point = tuple[float, float]


class Sketch:
    """Pen-and-ink shapes. Each hides what was drawn behind it."""

    def __init__(self, width: float, height: float) -> None:
        self._document = pdf.open()
        self.page = self._document.new_page(width=width, height=height)

    def line(self, *points: Point, width: float = 1.3, dashes: str | None = None) -> None:
        self.page.draw_polyline(points, width=width, dashes=dashes, lineCap=1, lineJoin=1)

    def shape(self, *points: Point) -> None:
        self.page.draw_polyline(points, width=1.3, fill=WHITE, color=BLACK, closePath=True, lineJoin=1)

    def box(self, x0: float, y0: float, x1: float, y1: float, hatch: float = 0) -> None:
        """`hatch` is the spacing of section lines, and its sign is their slope."""
        self.shape((x0, y0), (x1, y0), (x1, y1), (x0, y1))
        height, offset = y1 - y0, abs(hatch)
        while hatch and offset < x1 - x0 + height:
            near, far = max(0, offset - height), min(x1 - x0, offset)
            ends = [(x0 + along, offset - along) for along in (near, far)]
            self.line(*[(x, y0 + down if hatch > 0 else y1 - down) for x, down in ends], width=0.5)
            offset += abs(hatch)

    def circle(self, x: float, y: float, radius: float) -> None:
        self.page.draw_circle((x, y), radius, width=1.3, fill=WHITE, color=BLACK)

    def tube(self, *points: Point) -> None:
        for width, colour in ((7.0, BLACK), (4.6, WHITE)):
            self.page.draw_polyline(points, width=width, color=colour, lineJoin=1)

    def numeral(self, number: int, x: float, y: float, part: Point) -> None:
        """A reference numeral centred on (x, y), with a curved lead line to its part."""
        write(self.page, x, y + 4.5, str(number), SANS, 13, align=0.5)
        dx, dy = part[0] - x, part[1] - y
        clear = 1 / max(abs(dx) / 14, abs(dy) / 9)
        start = (x + dx * clear, y + dy * clear)
        middle = ((start[0] + part[0]) / 2 - dy * 0.1, (start[1] + part[1]) / 2 + dx * 0.1)
        self.line(*curve(start, middle, part), width=0.6)

    def png(self) -> bytes:
        """One bit a pixel, as the patent office publishes drawings."""
        return as_png(render(self.page, dpi=200).convert("1", dither=Image.Dither.NONE))


def render(page: Any, dpi: int) -> Image.Image:
    pixmap = page.get_pixmap(dpi=dpi)
    return Image.frombytes("RGB", (pixmap.width, pixmap.height), pixmap.samples)


def as_png(image: Image.Image) -> bytes:
    output = io.BytesIO()
    image.save(output, "PNG")
    return output.getvalue()


def curve(start: Point, pull: Point, end: Point) -> list[Point]:
    def at(t: float, axis: int) -> float:
        return (1 - t) ** 2 * start[axis] + 2 * t * (1 - t) * pull[axis] + t**2 * end[axis]

    return [(at(step / 16, 0), at(step / 16, 1)) for step in range(17)]


def leaf(base: Point, tip: Point, girth: float = 0.33) -> list[Point]:
    dx, dy = tip[0] - base[0], tip[1] - base[1]
    x, y = base[0] + dx * 0.4, base[1] + dy * 0.4
    one_side = curve(base, (x - dy * girth, y + dx * girth), tip)
    return one_side + curve(tip, (x + dy * girth, y - dx * girth), base)


def stand() -> bytes:
    """FIG. 1: the whole stand, from the side."""
    sketch = Sketch(460, 520)
    _frame(sketch)
    _mechanism(sketch)
    _plant(sketch)
    _water_supply(sketch)
    for number, x, y, part in (
        (100, 400, 50, (352, 92)),
        (102, 120, 464, (140, 436)),
        (104, 28, 270, (70, 282)),
        (106, 216, 314, (226, 352)),
        (108, 28, 340, (77, 357)),
        (110, 430, 318, (392, 341)),
        (112, 422, 272, (372, 284)),
        (114, 206, 52, (160, 72)),
        (116, 140, 226, (111, 240)),
        (118, 244, 172, (276, 207)),
        (120, 404, 378, (344, 384)),
        (122, 424, 404, (358, 409)),
        (126, 150, 314, (150, 372)),
        (128, 250, 464, (236, 384)),
    ):
        sketch.numeral(number, x, y, part)
    sketch.line((355, 83), (352, 92), (361, 90), width=0.8)
    write(sketch.page, 230, 508, "FIG. 1", SANS_BOLD, 22, align=0.5)
    return sketch.png()


def _frame(sketch: Sketch) -> None:
    for x in (62, 366):
        sketch.box(x, 436, x + 28, 443)
    sketch.box(50, 420, 406, 436)
    sketch.box(70, 150, 92, 420)
    sketch.box(52, 142, 150, 150)
    sketch.box(72, 352, 372, 366)
    sketch.circle(81, 359, 4)
    sketch.box(318, 346, 342, 352)
    sketch.shape(
        (262, 334), (268, 346), (390, 346), (396, 334), (391, 334), (387, 340), (271, 340), (267, 334)
    )


def _mechanism(sketch: Sketch) -> None:
    sketch.box(136, 401, 164, 420)
    # Round-nosed, so that this view suits both the blade and the roller.
    sketch.shape((143, 366), (157, 366), *curve((157, 386), (150, 403), (143, 386)))
    sketch.box(218, 366, 246, 371)
    sketch.box(228, 388, 236, 420)
    sketch.box(221, 375, 243, 388, hatch=4)
    turns = [(316 + 28 * (turn % 2), 367 + turn * 4.6) for turn in range(9)]
    for start, end in pairwise(turns):
        sketch.line(start, end, width=1.8)
    sketch.box(325, 414, 335, 420)
    sketch.box(302, 405, 358, 414)
    for x in range(306, 358, 4):
        sketch.line((x, 405), (x, 414), width=0.5)


def _plant(sketch: Sketch) -> None:
    sketch.line(*curve((330, 246), (322, 190), (334, 150)), width=2)
    for base, tip in (
        ((334, 150), (326, 96)),
        ((331, 162), (384, 124)),
        ((328, 176), (282, 130)),
        ((327, 200), (392, 176)),
        ((328, 226), (384, 216)),
    ):
        sketch.shape(*leaf(base, tip))
        sketch.line(base, tip, width=0.5)
    sketch.shape((282, 260), (376, 260), (363, 340), (295, 340))
    sketch.box(276, 244, 382, 260)


def _water_supply(sketch: Sketch) -> None:
    sketch.tube(
        (108, 150),
        *curve((108, 378), (108, 398), (128, 398)),
        *curve((170, 398), (190, 398), (190, 378)),
        *curve((190, 250), (190, 206), (236, 206)),
        *curve((270, 206), (294, 206), (296, 222)),
    )
    sketch.shape((290, 221), (302, 220), (300, 233), (295, 233))
    sketch.box(44, 34, 160, 142)
    sketch.box(40, 26, 164, 34)
    sketch.line((44, 60), (160, 60), width=0.7)
    for row in range(6):
        sketch.line((54 + row % 2 * 10, 70 + row * 12), (150, 70 + row * 12), width=0.5, dashes="[11 10] 0")


def valve(*, roller: bool) -> bytes:
    """FIG. 2: the valve and the latch, with either a blade or a roller on the tube."""
    sketch = Sketch(460, 400)
    sketch.box(30, 272, 430, 304, hatch=9)
    sketch.box(44, 44, 84, 272)
    sketch.box(48, 92, 430, 122, hatch=-9)
    sketch.circle(64, 107, 9)
    sketch.box(156, 226, 244, 272, hatch=-5)
    _pinched_tube(sketch)
    if roller:
        sketch.circle(200, 180, 36)
        sketch.circle(200, 180, 29)
        sketch.shape((178, 122), (222, 122), *curve((212, 184), (200, 202), (188, 184)))
        sketch.circle(200, 180, 5)
    else:
        sketch.shape(
            (188, 122), (212, 122), (212, 176), *curve((205, 210), (200, 222), (195, 210)), (188, 176)
        )
    _latch(sketch)
    for number, x, y, part in (
        (102, 110, 334, (130, 304)),
        (104, 18, 200, (44, 214)),
        (106, 270, 58, (252, 92)),
        (108, 122, 58, (70, 101)),
        (116, 282, 250, (272, 226)),
        (124, 116, 252, (156, 256)),
        (126, 134, 146, (169, 162) if roller else (188, 156)),
        (128, 432, 192, (392, 172)),
        (130, 376, 58, (366, 128)),
        (132, 416, 238, (370, 230)),
        (134, 290, 150, (338, 141)),
    ):
        sketch.numeral(number, x, y, part)
    write(sketch.page, 230, 386, "FIG. 2", SANS_BOLD, 22, align=0.5)
    return sketch.png()


def _pinched_tube(sketch: Sketch) -> None:
    top = [(x, 198 + 18 * math.exp(-(((x - 200) / 42) ** 2))) for x in range(100, 301, 4)]
    sketch.shape(*top, (300, 226), (100, 226))
    sketch.line(*[(x, y + 5) for x, y in top], width=0.7)
    sketch.line((100, 221), (300, 221), width=0.7)
    for x, y in ((104, 208), (110, 215), (122, 210), (128, 216), (140, 212)):
        sketch.line((x, y), (x + 9, y), width=0.5)


def _latch(sketch: Sketch) -> None:
    sketch.box(322, 122, 398, 135, hatch=3)
    sketch.box(350, 188, 370, 316)
    for y in range(192, 312, 6):
        sketch.line((350, y + 3), (370, y), width=0.6)
    sketch.box(336, 316, 384, 330)
    sketch.box(328, 147, 392, 188)
    sketch.line((328, 167.5), (392, 167.5), width=0.6)
    write(sketch.page, 360, 162, "N", SANS, 12, align=0.5)
    write(sketch.page, 360, 182, "S", SANS, 12, align=0.5)


def logo() -> bytes:
    sketch = Sketch(40, 40)
    sketch.page.draw_circle((20, 20), 19, color=None, fill=GREEN)
    pale: Colour = (0.78, 0.92, 0.72)
    for tip, colour in (((31, 9), WHITE), ((8, 14), pale)):
        sketch.page.draw_polyline(leaf((19, 28), tip, 0.42), color=None, fill=colour)
    sketch.page.draw_line((11, 31), (29, 31), color=WHITE, width=2, lineCap=1)
    return as_png(render(sketch.page, dpi=216))
