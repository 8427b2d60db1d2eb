"""Bytes in, values out. Engines know nothing of states or tables, so each can be run alone."""
