"""The API for claim charts.

Start at `types`, which has `Chart` with its rows, cells and evidence. `mutations` creates charts, decides
evidence, and splits or merges limitations. `queries` and `subscriptions` read charts, and `enums` describes
the enums.
"""
