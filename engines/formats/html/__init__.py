"""The reader of web pages, which reads as a browser with scripts off would, and fetches nothing.

Start with `read_html` in `reader`. `stylesheet` and `selectors` apply the page's CSS, `styles` says what that
means for the text, `boilerplate` finds the navigation to leave out, and `passage_builder` collects the rest.
"""
