"""The API for searching passages and figures.

Start at `queries`, which runs a search. `types` has the hits and the filter, and `enums` describes the kinds
of hit and of match.
"""
