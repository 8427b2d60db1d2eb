"""The commands `search` and `reindex`.

Start with `commands`, which declares them. Each is implemented in the module of its name.
"""
