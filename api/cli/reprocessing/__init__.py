"""The command `reprocess`. `commands` declares it, and `outdated` and `review.actions` implement it."""
