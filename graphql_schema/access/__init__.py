"""The API for tokens, roles and corpora.

Start at `corpora`, which has the `Corpus` type; `statistics` counts what a corpus holds. `types` has the
caller and the access log. The operations are in `queries`, `mutations` and `subscriptions`, and the enums in
`enums`.
"""
