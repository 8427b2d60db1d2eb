"""Rendering of a page's figures as PNG pictures, with their captions and the text inside them.

Start at `cropping`. It gets each picture's words from `text`, which uses `captions`.
"""
