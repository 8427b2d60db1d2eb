"""Verifies that two pictures are one figure: lines them up, and looks for any place where they differ."""
