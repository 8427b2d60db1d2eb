"""What a patent's text says of itself: its front page, sections, claims and numbered parts."""
