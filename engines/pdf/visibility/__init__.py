"""Separation of what a reader sees on a PDF page from everything else that the file draws there.

Start at `view`, which builds a text layer of the visible words alone.

- `paints` lists the page's drawing operations, and `drawn_text` links each glyph to the one that drew it.
- `selective` renders the page without some of them, which is how a suspicion is confirmed.
- `hidden` finds the glyphs that cannot be seen, and `doubles` those that stand for a picture of their words.
- `annotations`, `watermarks` and `outlined_watermarks` find what was added on top of the document.
- `fields`, `check_boxes` and `redactions` find what stands in the text without being the page's own words.
  `marks` writes it among them, and `dark_boxes` serves `redactions`.
- `report` adds the notices, comments and stamps to a page's reading.

Boxes are in points on the page as displayed. Any change to a page is made in memory only.
"""
