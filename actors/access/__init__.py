"""Access control: tokens and their roles, corpora, and a corpus's rules for outside models.

Start with `tokens`, which authenticates callers and grants roles. `log` records every such change in the
access log. `corpora` creates a corpus, and `model_rules` sets its budget and what it may send to an outside
LLM or embedding model.
"""
