"""Page layout analysis: turns positioned text on pages into one document text, divided into blocks.

Start at `assemble`, in `assembly`. The stages, in the order in which they run:

- `order`: groups the words or ink of one page into lines, in reading order. The PDF and OCR readers call it.
- `subpages`: cuts a sheet into the printed pages that it shows, and numbers a transcript's lines.
- `furniture`: finds running heads, page numbers and stamps, which are kept out of the text.
- `column_cites`: gives the lines of a granted US patent their column and line numbers.
- `blocks`: groups lines into paragraphs, headings, tables and footnotes, and joins them into the text.

Shared by those stages, and by other engines:

- `boxes`: arithmetic on NumPy arrays of rectangles.
- `geometry`: the centre of a single box, and the correction of a page's rotation and skew.
- `rulers`: the fitting of line numbers that count every line of a page.
- `speech`: patterns for a transcript's labels and timestamps.
- `legends`: the search for a confidentiality legend in lines of text, or in a watermark.
- `stamps`: patterns for Bates numbers, confidentiality legends, court headers and page numbers.
"""

from engines.layout.assembly import assemble

__all__ = ["assemble"]
