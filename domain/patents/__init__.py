"""Parses a patent's text: its front page, sections, claims and numbered parts.

Start with `reading`, whose `read_patent` calls the rest.

- Front page: `front` extracts the facts defined in `record`, and checks them against the running heads.
- Body: `sections`, `claims`, `limitations`, and `parts` for names such as "the valve 104".
- Evidence: `numerals` links a figure's numerals to parts, and `support` finds the passages and figures that
  support a limitation.
"""
