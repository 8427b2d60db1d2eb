"""Corrections of a document's words, which change its current generation in place and keep every id.

Start with `commands`, which corrects, confirms and undoes, and decides a certificate's changes. `rewrite`
stores the corrected text, and has the rest follow: `passages` moves the rows that are spans of the text, and
`claims` fits a patent's claims to it. `storage.ledger.corrections` carries corrections to a new generation.
"""
