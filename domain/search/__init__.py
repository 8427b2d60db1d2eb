"""The rules of search: what is indexed, how a query is parsed, and how results are ranked.

Start with `queries`, for the query language, and `matches`, for how keyword and vector results are merged.
`searchable` says what may be returned, and `same_passage` detects a passage that two documents share.
"""
