"""The command `corrections`. Start with `commands`, which declares it; `words` implements it."""
