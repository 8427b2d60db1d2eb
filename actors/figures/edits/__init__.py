"""A person's edits of the figures on a page: redrawing, splitting, joining, adding and labelling them.

An edit never changes an image. It archives some images of a page and creates others, which go through the
pipeline like any new image, so a chart that cites an old one is flagged and not silently changed.

The commands are in `actors.review.figure_edits`. `replacement` swaps the images, and `carry_over` keeps
edited pages when their document is reprocessed.
"""
