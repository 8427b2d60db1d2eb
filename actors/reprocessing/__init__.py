"""Processes a document, an image or a description again, keeping its earlier results for a rollback.

Start with `start`, which begins a reprocessing. A document then goes through the ordinary pipeline as a new
generation: `carry_over` keeps what was decided about its unchanged figures, and `finish` switches to the new
generation. An image or a description goes through the steps in `images` instead.

`rollback` restores the earlier results after a failure or an abort. `deadline` flags a reprocessing that
takes too long, and `revisions` compares results. `outdated` reprocesses all that an older reader read.
"""
