"""The API for correcting a document's words.

Start at `types`, which has `Correction`, and gives `Citation` its corrections and the images of its lines.
`mutations` makes, decides and undoes corrections, and `enums` describes the enums.
"""
