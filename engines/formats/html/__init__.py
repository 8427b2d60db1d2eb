"""Reads a web page as a browser shows it, with scripts off, nothing fetched and its furniture left out."""
