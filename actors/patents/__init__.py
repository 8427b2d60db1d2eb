"""What is stored about a patent: its record, claims and numbered parts.

Start with `record`, which stores them once a patent's text is extracted. `corrections` lets a person correct
the record. `support` loads the passages and figures that may support a claim limitation. `warnings` says
what a reader must be told about the record and any certificate of correction.
"""
