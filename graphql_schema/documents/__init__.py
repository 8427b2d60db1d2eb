"""The API for documents and jobs.

Start at `types`, which has `Document`. `pages` and `passages` hold its parts, `citations` says where a span
or an image is, and `jobs` tracks uploads. `filters` narrows and sorts the lists. The operations are in
`queries`, `mutations` and `subscriptions`, and the enums in `enums`.
"""
