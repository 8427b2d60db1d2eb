"""The API for the knowledge graph.

Start at `facts`, which has the graph itself: entities, events and roles. `analyses` shows how each sentence
was analysed, by GSSR (generate, score, select, retry). `types` adds the graph's fields to documents and
sentences. The operations are in `queries`, `mutations` and `subscriptions`, and the enums in `enums`.
docs/graph.md explains the terms.
"""
