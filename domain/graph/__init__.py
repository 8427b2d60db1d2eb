"""The knowledge graph's rules: what is extracted from a sentence, and how it is checked and selected.

Start with `phases`, for the three phases of a sentence's analysis, and `gssr`, for the loop that runs each
one (generate, score, select, retry). `findings` has the extracted values, `rules` the loop's settings, and
`scorer` the scoring prompt. `names` merges mentions into entities, `export` has the graph as plain values,
and `states` has the state machines.
"""
