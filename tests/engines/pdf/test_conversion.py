import pymupdf
import pytest
from PIL import ExifTags, Image

from engines.pdf.conversion import convert_picture_file


@pytest.mark.parametrize("name", ["fax.tiff", "fax.png", "fax.jpg"])
@pytest.mark.parametrize(("orientation", "points"), [(1, (612, 792)), (3, (612, 792)), (6, (792, 612))])
def test_a_fax_keeps_its_proportions_when_it_is_turned(name, orientation, points, tmp_path):
    exif = Image.Exif()
    exif[ExifTags.Base.Orientation] = orientation
    Image.new("L", (1700, 1100), "white").save(tmp_path / name, dpi=(200, 100), exif=exif)
    convert_picture_file(tmp_path / name, tmp_path / "fax.pdf")
    with pymupdf.open(tmp_path / "fax.pdf") as document:
        assert (round(document[0].rect.width), round(document[0].rect.height)) == points
