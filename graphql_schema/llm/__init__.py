"""The API for requests to language models.

Start at `types`, which has `ModelRequest` and `Savings`. `queries` lists the requests, and `enums` describes
their statuses.
"""
