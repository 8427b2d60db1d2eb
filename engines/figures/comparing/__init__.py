"""Verification that two pictures show the same figure.

Start with `similarity`, which runs these steps:

1. `alignment` finds the affine transform between the pictures.
2. `pair` resamples both into one view, and `optical_flow` corrects the uneven stretch that remains.
3. `strokes` (for line art) or `tones` (for photographs) finds where the pixels differ, as `findings`.
   `stroke_weight` allows for heavier print, and `shapes` tells small drawn marks from dirt and wear.
4. `relettering` sets aside words that were lettered again, and `label_marks` checks the erased labels.
5. `text_changes` reads the doubtful regions by OCR, and `vocabulary` compares what was read.

`overlay` draws the result for a reviewer.
"""
