"""Conversion of one PDF page into a `PageReading`: its kind, lines of text and figure boxes.

Start at `reader`, which chooses between the text layer and OCR, and hands scans to `scanned`. Both use
`patents` and `tables`. `layer_checks` and `formulas` apply only to typeset (born-digital) pages.
"""
