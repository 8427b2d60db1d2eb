"""Reads the USPTO's XML of one granted patent or published application, in its forms since 2001."""
