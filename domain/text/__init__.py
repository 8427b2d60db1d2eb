"""Text utilities that every subject shares.

Start with `normalisation`, for the normal form of all stored text, and `spans`, for offsets into it. `words`
tokenises and stems, `dates` finds and formats dates, and `exponents` writes superscripts and subscripts.
`direction` tells right-to-left text from left-to-right.
"""
