"""Rules and values, with no I/O: states, completion, chunking, citations."""
