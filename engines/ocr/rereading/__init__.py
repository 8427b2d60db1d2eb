"""Finds the suspect words of a scanned page, reads them again, and chooses among their readings.

Start at `suspects`. `alternatives` lists what the recogniser thought a word might be, and `votes` pools that
with a second reading and with the hidden text layer.
"""
