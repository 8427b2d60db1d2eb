"""The API for a patent's record, claims and reference numerals.

Start at `types`, which has `Patent`. `claims` has claims, limitations and their support, and `numerals` the
numbered parts. `mutations` corrects a record, and `enums` describes the enums. There are no root queries: a
patent is reached through `Document.patent`.
"""
