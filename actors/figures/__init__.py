"""The steps and actions that extract a document's figures, detect duplicates and describe them.

An image is one picture on one page. A diagram is one drawing, shared by all the images that show it. Start
with `extraction`, and follow an image through the pipeline:

- `extraction` finds the figures in a document.
- `images` fingerprints and classifies each one.
- `duplicate_check` checks it for duplicates: `registry` finds candidates, and `verification` compares them.
- `diagrams` links it to an existing diagram, or registers a new one.
- `interpretation` describes a new diagram, and `descriptions` keeps the versions of that description.

`commands` holds a reviewer's actions, `edits` a reviewer's changes to how a page is cut, and `tasks` opens
review tasks. The helpers are `discussion`, `predecessors` and `same_drawing`.
"""
