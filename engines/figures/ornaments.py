"""Knows logos, barcodes and borders by sight. The libraries load on first use."""

from pathlib import Path

from domain.ornaments import Ornament


def spot(png_path: Path) -> Ornament | None:
    """None for what may be a figure, and for a blank picture. Raises `BadInput` for a huge or corrupt one."""
    from engines.figures.loading import load_picture
    from engines.figures.ornament_shapes import as_barcode, as_border, as_logo, look_at

    picture = load_picture(png_path)
    sight = look_at(picture)
    if sight is None:
        return None
    return as_border(sight) or as_barcode(sight, picture) or as_logo(sight)
