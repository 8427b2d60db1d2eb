"""Column and line numbers, by which a granted US patent is cited, as in "col. 4, l. 12".

Start at `number_columns`, in `columns`, which finds the column numbers of each page. `line_scale` converts a
vertical position on the page to a line number.
"""
