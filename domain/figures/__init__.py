"""The rules for figures: their labels, classification, duplicates and descriptions.

Start with `states`, for an image's path through the pipeline, and `images`, for its type and its cite.

- Labels: `labels` parses "FIG. 2A", `figure_list` finds the text's list of figures, and `label_assignment`
  corrects the labels that OCR read, by the cues in `label_evidence`. `second_look` chooses the sheets to
  search for a missing label.
- Classification: `classification` and `ornaments`.
- Duplicates: `comparison` and `thresholds`.
- Descriptions: `discussion` finds what the text says of a figure, and `descriptions` drafts and scores one.
"""
