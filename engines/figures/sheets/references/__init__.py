"""Reading of the reference numerals and letters on a drawing sheet, with their other likely readings.

The text detector's boxes are loose, take in lead lines, and miss many single characters. So the ink is read
again, and `domain.patents.numerals` later lets the patent's text choose among the readings.

1. `lettering` measures the height and the slant of the sheet's numerals.
2. `signs` finds the ink of each numeral, without the lines around it.
3. `rereading`, where to start, reads those that OCR missed or was unsure of, by means of `recognition`.
4. `ownership` gives lettering to the figure that its lead line or its row shows.
5. `lines` turns a figure's text into the lines that are stored.
"""
