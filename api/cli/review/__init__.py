"""The commands `review` and `retry`.

Start with `commands`, which declares them. `tasks` implements `review`, and `actions` implements both `retry`
and `reprocess`.
"""
