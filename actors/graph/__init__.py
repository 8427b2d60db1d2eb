"""Builds the knowledge graph. A client's mutations and a whole-document run make the same moves."""
