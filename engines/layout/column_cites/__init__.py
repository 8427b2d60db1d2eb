"""The numbers by which a patent is cited, as in "col. 4, l. 12" or "p. 2, ll. 15-18".

Start at `PatentNumbering`, in `numbering`.

- `columns`: the column numbers of a granted US patent.
- `margin_lines`: the line numbers of a patent that has no column numbers.
- `early_pages`: the page numbers of a US patent from before 1946.
- `line_scale`: converts a vertical position on the page to a line number.
"""
