"""The API for documents and jobs.

Start at `types`, which has `Document`. `pages`, `passages` and `tables` hold its parts, and `notices` what it
holds besides its text. `citations` says where a span or an image is, `doubts` which words may have been
misread, and `jobs` tracks uploads. `filters` narrows and sorts the lists. The operations are in `queries`,
`mutations` and `subscriptions`, and the enums in `enums`.
"""
