"""Search over a corpus by keywords and by meaning, and the upkeep of its index.

Start with `queries`, which answers a search, and `ranking`, which orders the hits. `indexing` keeps the index
in step with the database, and `embedding` makes the vectors. `reindex` builds a new edition of an index, and
`repair` detects and rebuilds a damaged one.
"""
