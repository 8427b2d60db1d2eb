"""The data types of the audit trail, and of lineage (the record of what was derived from what).

Start with `events`, for triggers, entity kinds, lineage relations and the hash function. `provenance` has the
content of a provenance report.
"""
