"""Chooses among the readings of a scanned word, and measures how sure the choice is.

Start at `choice`. It weighs the ink's support for each reading against how plausible the reading is as
English, which `plausibility` judges with the words that `vocabulary` knows. Nothing here supplies a word: a
word list only chooses among readings of the ink, or casts doubt on them all.

Support, cost and oddness are natural logarithms of odds, so they add up, and 2.3 stands for ten to one.
"""
