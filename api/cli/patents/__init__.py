"""The command `patent`. Start with `commands`, which declares it; `show` implements it."""
