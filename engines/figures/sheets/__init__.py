"""Cutting a patent's drawing sheet into single figures. The libraries load on first use."""

from collections.abc import Sequence

from domain.documents.content import OcrName, Picture

__all__ = ["cut_sheet"]


def cut_sheet(sheet: Picture, listed: Sequence[str], ocr: OcrName = OcrName.RAPIDOCR) -> list[Picture]:
    """The sheet's figures, upright and in the order of their labels. `listed` is the text's list of them.

    A sheet with one label or none gives one picture. So does a blank or corrupt one, with a `problem`.
    """
    from engines.figures.sheets.cutting import cut
    from engines.ocr import load_engine

    return cut(sheet, listed, load_engine(ocr))
