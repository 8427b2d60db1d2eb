"""A builder of PDFs that have embedded files."""

import pymupdf

from tests.support.files import pdf


def holding(files, *, portfolio=True, stamp=None):
    """Return a PDF with the same cover sheet whatever it holds."""
    with pymupdf.open(stream=pdf("cover", sentences=2, stamp=stamp)) as document:
        for name, content in files.items():
            document.embfile_add(name, content, filename=name)
        if portfolio:
            document.xref_set_key(document.pdf_catalog(), "Collection", "<</Type/Collection>>")
        return document.tobytes()
