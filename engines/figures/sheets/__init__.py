"""Splitting of a patent's drawing sheet into single figures. The libraries load on first use.

Start with `cutting`, which runs these steps:

1. `orientation` turns the sheet upright, and `components` finds the connected components of its ink.
2. `text_runs` and `missed_text` read its text, and `labels` finds the figure labels in that.
3. `furniture` finds what belongs to no figure, such as headers and signatures.
   `references` then reads the doubtful and the missed numerals again.
4. `assignment` gives the remaining ink to the labels, by means of `pieces`, `partitioning`, `pairing`
   and, where figures touch, `parting`.
5. `cropping` makes a picture of each figure.

A "unit" of length is a hundredth of the page's longer side. A "turn" is a quarter turn anticlockwise.
"""

from collections.abc import Sequence

from domain.documents.content import OcrName, Picture

__all__ = ["cut_sheet"]


def cut_sheet(
    sheet: Picture, listed: Sequence[str], ocr: OcrName = OcrName.RAPIDOCR, *, is_one_figure: bool = False
) -> list[Picture]:
    """Return a sheet's figures, upright and in the order of their labels.

    `listed` holds the labels in the document's own list of figures. A sheet with one label or none gives one
    picture. So does a blank or corrupt sheet, with its `problem` set. `is_one_figure` says that a person has
    drawn the picture's box, so that it is neither divided nor cleaned.
    """
    from engines.figures.sheets.cutting import cut
    from engines.ocr import load_engine

    return cut(sheet, listed, load_engine(ocr), is_one_figure=is_one_figure)
