"""The API for the audit trail, lineage, provenance and purges.

Start at `nodes`: every entity implements its `Node` interface. `transitions` lists and follows changes of
state, `lineage` has the graph around an entity, and `machines` shows the state machines. `actions` builds the
mutations for direct actions, for every subject. The operations are in `queries`, `mutations` and
`subscriptions`, and the enums in `enums`.
"""
