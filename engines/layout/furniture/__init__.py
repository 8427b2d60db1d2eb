"""Page furniture: the running heads and feet, page numbers and stamps that are not part of the text.

Read the modules in the order in which they run:

- `edges`: collects the lines at the top and bottom of each page.
- `page_marks`: finds each page's Bates number, legends and printed page number among those lines.
- `detection`: decides which lines to leave out of the text.
"""
