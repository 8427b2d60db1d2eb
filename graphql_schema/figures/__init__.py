"""The API for images, diagrams and their descriptions.

Start at `types`, which has `Image`. `diagrams` has the registry of diagrams and their descriptions, and
`comparisons` the results of duplicate detection. `edits` has people's edits of figures, and `filters`
narrows the lists. The operations are in `queries` and `mutations`, and the enums in `enums`.
"""
