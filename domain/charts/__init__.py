"""Claim charts, which set each limitation of a claim beside the evidence for it.

Start with `sheet`, for the content of an exported chart. `states` has the states of a chart and of its
evidence.
"""
