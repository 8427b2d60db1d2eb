"""The API for reprocessing a document, an image or a description.

Start at `types`, which has `Reprocessing` and `Revision`. `mutations` starts, extends and aborts a
reprocessing, `queries` lists them and compares revisions, and `enums` describes their statuses.
"""
