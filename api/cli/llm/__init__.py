"""The command `models download`. Start with `commands`, which declares it; `models` implements it."""
