"""Builds the knowledge graph: the entities and events that a document's sentences state.

A run takes each sentence through phases that find its entities, its verbs and their participants. In each
phase a generator, which is an LLM or the local parser, gives candidate answers, called variations, and the
best is kept. A move is one action in that process, such as generating a variation. In a manual run a client
makes the moves one by one, and in an automatic run workers make them.

Start with `commands`, then `analysis`, which makes the moves for one sentence. `planning` chooses a run's
generator and sentences, `runs` manages its life cycle, and `steps` holds what workers do. `slots` limits the
sentences in progress, `facts` stores the findings, and `export` writes the graph to a file.
"""
