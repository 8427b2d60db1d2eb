"""Verification that two pictures show the same figure.

Start with `similarity`, which runs these steps:

1. `alignment` finds the affine transform between the pictures.
2. `pair` resamples both into one view, and `optical_flow` corrects the uneven stretch that remains.
3. `strokes` (for line art) or `tones` (for photographs) finds where the pixels differ, as `findings`.
4. `text_changes` reads the doubtful regions by OCR, and `vocabulary` compares the words as a whole.

`overlay` draws the result for a reviewer.
"""
