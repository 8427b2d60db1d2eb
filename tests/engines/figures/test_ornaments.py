import cv2
import numpy as np
import pytest
import zxingcpp
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from domain.errors import BadInput
from domain.figures.ornaments import Ornament, OrnamentKind
from engines.figures.ornaments import detect_ornament


@pytest.fixture
def seen(tmp_path):
    def look(image):
        image.save(tmp_path / "picture", "PNG")
        return detect_ornament(tmp_path / "picture")

    return look


def drawn(size, *shapes):
    image = Image.new("RGB", size, "white")
    for shape, place, options in shapes:
        getattr(ImageDraw.Draw(image), shape)(place, **options)
    return image


def cells(dark, size):
    return Image.fromarray(~np.asarray(dark, bool)).convert("L").resize(size, Image.Resampling.NEAREST)


def bars(widths):
    image = ImageOps.expand(cells([np.repeat(np.arange(len(widths)) % 2 == 0, widths)], (450, 80)), 20, 255)
    ImageDraw.Draw(image).text((180, 103), "4 006381 333931")
    return image


def barcode(symbology, text="4006381333931", scale=4):
    """Return a real barcode. A linear one has its text printed under it."""
    code = zxingcpp.create_barcode(text, zxingcpp.BarcodeFormat[symbology])
    return Image.fromarray(np.array(code.to_image(scale, add_hrt=True)))


def parcel_with(code):
    """Return a drawing of a parcel that bears the code, with a lead line and a reference numeral."""
    width, height = code.size
    image = drawn(
        (width + 200, height + 100),
        ("rectangle", (10, 10, width + 90, height + 90), PEN),
        ("line", (width + 90, 60, width + 160, 40), {"fill": "black", "width": 2}),
        ("text", (width + 165, 30), {"text": "12", "fill": "black"}),
    )
    image.paste(code, (50, 50))
    return image


def qr_code():
    image = Image.fromarray(cv2.QRCodeEncoder.create().encode("https://example.com/manual"))
    return image.resize((233, 233), Image.Resampling.NEAREST).filter(ImageFilter.GaussianBlur(1))


def noise(*shape):
    return np.random.default_rng(1).random(shape)


def emblem(side):
    disc = ("ellipse", (0, 0, side - 1, side - 1), {"fill": "green"})
    return drawn(
        (side, side),
        disc,
        ("regular_polygon", (side / 2, side / 2, side / 3), {"n_sides": 3, "fill": "white"}),
    )


def photograph(size):
    return Image.fromarray((noise(5, 6, 3) * 255).astype(np.uint8)).resize(size, Image.Resampling.BICUBIC)


PEN = {"outline": "black", "width": 2}
FRAME = ("rectangle", (2, 2, 397, 297), PEN)
ORNAMENTS = {
    "bars": (barcode("EAN13"), "BARCODE"),
    "bars on their side": (barcode("EAN13").rotate(90, expand=True), "BARCODE"),
    "coarse bars": (ImageOps.scale(barcode("Code39", "US0123456B2"), 0.35), "BARCODE"),
    "QR": (qr_code(), "BARCODE"),
    "Data Matrix": (barcode("DataMatrix"), "BARCODE"),
    "band": (Image.new("RGB", (900, 60), "navy"), "BORDER"),
    "spacer": (Image.new("RGB", (1, 1), "red"), "BORDER"),
    "gradient": (Image.linear_gradient("L"), "BORDER"),
    "rule": (drawn((600, 40), ("line", (10, 20, 590, 20), {"fill": "grey", "width": 3})), "BORDER"),
    "empty frame": (drawn((400, 300), FRAME), "BORDER"),
    "icon": (emblem(48), "LOGO"),
}
FIGURES = {
    "blank": Image.new("L", (200, 200), 255),
    "box with a numeral": drawn((400, 300), FRAME, ("text", (190, 140), {"text": "12", "fill": "black"})),
    "long arrow": drawn(
        (600, 30),
        ("line", (5, 15, 590, 15), {"fill": "black", "width": 2}),
        ("polygon", (598, 15, 580, 8, 580, 22), {"fill": "black"}),
    ),
    "resistor": drawn(
        (90, 40),
        ("line", (0, 20, 90, 20), {"fill": "black"}),
        ("rectangle", (25, 12, 65, 28), {"fill": "white", "outline": "black"}),
    ),
    "blurred photograph": photograph((640, 480)),
    "thumbnail": photograph((80, 60)),
}


@pytest.mark.parametrize("name", ORNAMENTS)
def test_a_plain_ornament_is_sure(seen, name):
    image, kind = ORNAMENTS[name]
    assert seen(image) == Ornament(OrnamentKind(kind), sure=True)


@pytest.mark.parametrize("name", FIGURES)
def test_what_may_be_a_figure_is_no_ornament(seen, name):
    assert seen(FIGURES[name]) is None


def test_a_regular_pattern_is_no_code(seen):
    grating, chessboard = bars([2] * 59), cells(np.indices((12, 12)).sum(axis=0) % 2, (240, 240))
    assert not any(ornament and ornament.sure for ornament in map(seen, (grating, chessboard)))


def test_irregular_hatching_is_no_barcode(seen):
    ornament = seen(bars((noise(59) * 4).astype(int) + 1))
    assert ornament is None or (ornament.kind, ornament.sure) == (OrnamentKind.LOGO, False)


@pytest.mark.parametrize("symbology", ["EAN13", "QRCode"])
def test_a_drawing_that_contains_a_barcode_is_no_ornament(seen, symbology):
    assert seen(parcel_with(barcode(symbology, scale=8))) is None


def test_a_large_emblem_could_be_a_diagram_and_is_doubtful(seen):
    assert seen(emblem(300)) == Ornament(OrnamentKind.LOGO, sure=False)


def test_a_corrupt_picture_is_refused(tmp_path):
    (tmp_path / "picture").write_bytes(b"not a picture")
    with pytest.raises(BadInput):
        detect_ornament(tmp_path / "picture")
