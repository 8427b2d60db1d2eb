"""From positions on pages to one text: reading order, page furniture and paragraphs."""

from engines.layout.paragraphs import assemble

__all__ = ["assemble"]
