"""The objects that a PDF page is made of, extracted with PyMuPDF.

Start at `text_layer`, which holds the words that `glyphs` extracts. `paths` has the vector graphics, `rules`
the horizontal and vertical lines among them, and `rasters` the embedded images.

Boxes are in points on the page as displayed, that is, after the page's /Rotate entry has been applied.
"""
