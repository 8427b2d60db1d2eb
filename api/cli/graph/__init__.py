"""The command `graph`. Start with `commands`, which declares it; `build` implements it."""
