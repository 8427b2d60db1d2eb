"""The commands `token`, `corpus` and `designate`.

Start with `commands`, which declares them. `tokens` and `corpora` implement them.
"""
