"""OCR of a scanned page of text, line by line, with any `OcrEngine`.

Start at `scan`, which reads a page. The other modules are its steps:

- `ink` deskews the page, and sorts its connected components into writing, rules and graphics.
- `orientation` detects a page that is sideways or upside down.
- `hidden_layer` reuses the text of an earlier OCR, where it agrees with the ink.
- `recognition` reads a row, and `words` splits the result into words and restores exponents.
- `formulas` and `strikethrough` find what must not be read as text.
- `watermarks` removes a pale diagonal watermark.
- `check_boxes` finds the boxes among the `squares`, and `redactions` the redactions among the `solids`.
- `forms` sets both among the words.
- `unseen_words` counts the words of the hidden layer that the page does not show.

Distances are in pixels, or in x-heights: multiples of the height of a lowercase x on the page.
"""
