"""Review by people: the tasks that they decide, and the actions that they take directly.

Start with `tasks`, for the types of task and of decision. `actions` lists the direct actions and the role
that each needs, and `states` has a task's states. `doubts` words the task about misread words. What is
allowed when is in `domain.decisions` and `domain.permissions`.
"""
