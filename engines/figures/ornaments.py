"""Detection of decorative pictures: logos, barcodes and borders. The libraries load on first use."""

from pathlib import Path

from domain.figures.ornaments import Ornament


def detect_ornament(png_path: Path) -> Ornament | None:
    """Return whether a picture is a logo, a barcode or a border, and whether that is certain.

    Return None if it is blank or looks like none of them. Raises `BadInput` for a huge or corrupt picture.
    """
    from engines.figures.loading import load_picture
    from engines.figures.ornament_detectors import crop_to_content, detect_barcode, detect_border, detect_logo

    picture = load_picture(png_path)
    content = crop_to_content(picture)
    if content is None:
        return None
    return detect_border(content) or detect_barcode(content, picture) or detect_logo(content)
