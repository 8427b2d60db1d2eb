"""The API for review tasks, and for the actions that recover stuck work.

Start at `types`, which has `Task`. `mutations` decides and assigns tasks, and has `forceReady`, `retry` and
`cancel`. `queries` and `subscriptions` read the queue, `filters` narrows and sorts it, and `enums` describes
the enums.
"""
