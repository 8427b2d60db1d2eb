"""Prompts for language models, and the rules on what may be sent to one.

Start with `prompts`, for how a request is built and its reply parsed. `designations` has the reasons for
withholding confidential material from outside LLMs.
"""
