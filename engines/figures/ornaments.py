"""Knows logos, barcodes and borders by sight. The libraries load on first use."""

from pathlib import Path

from domain.figures.ornaments import Ornament


def spot(png_path: Path) -> Ornament | None:
    """None for what may be a figure, and for a blank picture. Raises `BadInput` for a huge or corrupt one."""
    from engines.figures.loading import load_picture
    from engines.figures.ornament_shapes import as_barcode, as_border, as_logo, as_matrix_code, look_at

    sight = look_at(load_picture(png_path))
    if sight is None:
        return None
    return as_border(sight) or as_barcode(sight) or as_matrix_code(sight) or as_logo(sight)
