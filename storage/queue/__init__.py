"""The work queue: a database table of steps to run, and the broker that delivers them to workers.

Start with `work`, which takes a work row from its request to its end. `fairness` chooses the next row so that
corpora take turns, `shares` limits how much capacity reprocessing may use, and `broker` carries the messages.
"""
