"""The reader of web pages. It runs no scripts, and fetches nothing.

Start with `read_html` in `reader`. `stylesheet`, `selectors` and `lengths` work out each element's CSS, and
`styles` turns that CSS into text formatting. `hiding` and `paint` decide what can be seen, `boilerplate`
finds the navigation to leave out, and `passage_builder` collects the remaining text. `forms`, `tables`,
`formulas`, `frames` and `comments` handle the elements that they are named for.
"""
