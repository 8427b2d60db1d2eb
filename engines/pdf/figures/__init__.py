"""Detection of the figures on a page of text. (`engines.figures` splits patent drawing sheets.)

Start at `typeset` for born-digital pages, or at `scanned` for scans. Both reduce a page to `phrases` of text
and to `graphics`, which `grouping` joins into figures. `vector_graphics` classifies the paths of a typeset
page. The drawing on a scanned patent's front page is found by `front_page`.
"""
