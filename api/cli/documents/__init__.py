"""The commands `ingest`, `show`, `unlock` and `edit`.

Start with `commands`, which declares them. They are implemented in `ingest` (with `unlock`), `show` and
`edit`.
"""
