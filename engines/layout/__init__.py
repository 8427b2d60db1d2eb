"""From positions on pages to one text: reading order, page furniture and paragraphs."""

from engines.layout.assembly import assemble

__all__ = ["assemble"]
