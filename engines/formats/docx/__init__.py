"""The reader of Word documents, which works straight from their XML.

Start with `read_docx` in `reader`. `package` opens the ZIP file, and most other modules handle the Word
feature that they are named for.

A quotation must match what Word shows, with tracked changes accepted and automatic numbers written out.
Libraries that model or convert a document leave those numbers to the program that displays it.
"""
