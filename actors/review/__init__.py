"""The commands by which people steer the pipeline: decisions on review tasks, and direct actions.

Start with `decisions`, which applies the answer to a task, and `actions`, which maps each direct action to
its effect. `retry`, `cancel` and `override` implement some actions. The rest are in packages such as
`actors.figures` and `actors.reprocessing`. `assignment` says who has a task, and `permission_facts` loads
what decides which actions a person may take. `figure_edits` has the commands that edit a page's figures.
"""
