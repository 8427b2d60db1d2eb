"""Provenance reports, integrity checks, and the purge of a document.

`provenance` builds the reports, and `verify` runs the checks of `leadline verify`. For a purge, start with
`purge`, which hides the document in one transaction by the rules in `purged_rows`. `scrub` then removes it
from disk, and uses `erase` to delete its rows. `url_names` removes secrets from the names of documents in
older stores.
"""
