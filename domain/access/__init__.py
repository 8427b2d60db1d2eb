"""Who may do what in each corpus, and the record of changes to that.

Start with `roles`, for the roles and the caller's identity. `log` has the tamper-evident access log.
"""
