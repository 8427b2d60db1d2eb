"""Conversion of one PDF page into a `PageReading`: its kind, lines of text and figure boxes.

Start at `reader`, which chooses between the text layer and OCR, and hands the page to `typeset` or `scanned`.
Both use `patents` and `tables`. `layer_checks`, `signs`, `right_to_left` and `formulas` apply only to typeset
(born-digital) pages.
"""
