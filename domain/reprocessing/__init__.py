"""The rules for processing a document, an image or a description again.

Start with `states`. `limits` has the deadlines and the share of worker slots, and `predecessors` pairs a new
revision's figures with the earlier revision's.
"""
