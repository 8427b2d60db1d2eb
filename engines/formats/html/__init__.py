"""The reader of web pages. It runs no scripts, and fetches nothing.

Start with `read_html` in `reader`. `stylesheet` and `selectors` work out each element's CSS, and `styles`
turns that CSS into text formatting. `boilerplate` finds the navigation to leave out, and `passage_builder`
collects the remaining text.
"""
