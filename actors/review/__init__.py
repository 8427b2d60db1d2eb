"""The commands by which people steer the pipeline: decisions on review tasks, and direct actions.

Start with `decisions`, which applies the answer to a task, and `actions`, which maps each direct action to
its effect. The effects `retry`, `cancel` and `override` are here, and the others are with their subjects.
`assignment` says who has a task, and `permissions` which actions a person may take.
"""
