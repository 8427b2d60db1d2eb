"""The reader of the USPTO's XML for one grant or published application, in its forms since 2001.

Start with `read_patent` in `reader`. `parsing` turns the file into a tree, with `sgml` for grants of 2001,
and `front_page` extracts the bibliographic data.
"""
