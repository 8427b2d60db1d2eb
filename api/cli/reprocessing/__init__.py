"""The command `reprocess`. `commands` declares it, and `api.cli.review.actions` implements it."""
