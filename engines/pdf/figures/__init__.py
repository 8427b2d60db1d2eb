"""Detection of the figures on a page of text. (`engines.figures` splits patent drawing sheets.)

Start at `typeset` or `scanned`. Each describes its sort of page as `phrases` of text and as `graphics`, which
`grouping` joins into figures. `vector_graphics` classifies the paths of a typeset page. The drawing on a
patent's front page is found by `front_page`.
"""
