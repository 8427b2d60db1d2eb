"""Speed benchmarks that compare Leadline with other tools, and with itself when idle or smaller.

Start with `__main__`, which lists the comparisons and runs them. They are in `reading`, `serving`,
`fairness`, `growth` and `startup`. `harness` starts a server and formats the results, and `samples` chooses
the inputs.
"""
