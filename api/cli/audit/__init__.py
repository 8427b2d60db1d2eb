"""The commands `purge`, `export`, `verify` and `states`.

Start with `commands`, which declares them. Each is implemented in the module of its name.
"""
