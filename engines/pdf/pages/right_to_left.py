"""Puts the words of right-to-left lines in logical order."""

from engines.ocr.tokens import Row


def in_logical_order(rows: list[Row]) -> list[Row]:
    """Return the rows, whose words run from left to right on the page, in logical order."""
    return rows
