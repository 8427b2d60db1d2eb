"""The values of the audit trail and of lineage.

Start with `events`, for triggers, entity kinds, lineage relations and the hash function. `provenance` has the
content of a provenance report.
"""
