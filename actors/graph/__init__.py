"""Builds the knowledge graph: the entities and events that a document's sentences state.

A run takes each sentence through phases, and each phase picks the best of several answers, called variations.
A move is one action in that process. A client can make the moves one by one, or a run makes the same moves
automatically.

Start with `commands`, then `analysis`, which makes the moves for one sentence. `planning` chooses a run's
generator and sentences, `runs` manages its life cycle, and `steps` holds what workers do. `slots` limits the
sentences in progress, `facts` stores the findings, and `export` writes the graph to a file.
"""
