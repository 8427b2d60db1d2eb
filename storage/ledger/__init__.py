"""The ledger: the transactions through which every change of state is written and audited.

Start with `change`. `feed` tells subscribers that something has changed. `drafts` writes a long document's
passages in hidden batches, which `draft_rows` encodes, and `reprocessings` finds and ends reprocessings.

This file must import no database library, because subprocesses import `draft_rows`.
"""
