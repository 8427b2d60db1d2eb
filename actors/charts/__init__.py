"""Claim charts, which map each limitation of a patent claim to evidence in other documents.

Start with `commands`, which creates a chart and edits its evidence. `proposals` is the step that searches for
evidence, `limitations` splits and merges a chart's rows, and `export` writes it as a Word or Excel file.
"""
