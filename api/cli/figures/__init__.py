"""The command `figures`, which lists a document's figures and edits how its pages are cut."""
