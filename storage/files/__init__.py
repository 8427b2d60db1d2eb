"""Helpers for files on the local disk.

Start with `scratch`, the temporary folders that are cleaned up even after a kill. `atomic` writes a file
whole or not at all, `privacy` sets permissions, and `disk` recognises a full or read-only disk.
"""
