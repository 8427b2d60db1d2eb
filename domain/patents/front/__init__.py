"""Reads a patent's front page, and checks it against the other places that state the same facts.

Start with `facts`. It takes labelled facts from `fields` and `parties`, and those of a US patent from before
1970 from `heading`. `identity` votes on the number and the date, with `numbering` to say which go together,
and `repeats` chooses among the readings of a title or a name. `cues` weighs whether a text is a patent.
"""

from domain.patents.front.cues import has_coded_front_page, weigh_patent_cues
from domain.patents.front.facts import FrontPage, read_front_page

__all__ = ["FrontPage", "has_coded_front_page", "read_front_page", "weigh_patent_cues"]
