"""Database queries that several parts of Leadline share. Each module can be read alone.

Start with `generations`, which selects a document's current rows, and `corpora`, which finds a corpus.

The general tools are `paging` (keyset pagination), `batches` (long results), `counting` (grouped counts) and
`coalescing` (one read for many tasks). The rest serve one subject each: `pages`, `blobs`, `searchable`,
`designated`, `lineage` and `graph`.
"""
