"""The command `chart`. Start with `commands`, which declares it; `chart` implements it."""
