"""The reader of Word documents, which works straight from their XML.

Start with `read_docx` in `reader`. `package` opens the ZIP file, and most other modules handle the Word
feature that they are named for. `appearance` decides which words can be seen, and `objects` reads drawings
and embedded files.

The text must match what Word shows, with tracked changes accepted and automatic numbers written out. That is
why the XML is read directly: libraries such as python-docx do not compute those numbers.
"""
