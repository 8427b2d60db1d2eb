"""The rules for correcting a document's words.

A document's text is the text as read, with people's corrections applied. Start with `requests`, which turns
what a reviewer asks for into edits of the text as read.

- `layout`: moves the lines, pages and doubts of a text to fit such edits.
- `rereading`: reads the records again from the corrected text.
- `anchors`: finds a correction's place again in a new reading.
- `offers`: the changes that a certificate of correction makes, which leave the text as printed.
- `marks`: writes words with their doubts and a certificate's changes beside them.
- `figures`: fits figures' captions and passages to the corrected text.
- `line_images`: the part of a page that shows a word.
- `states`: the kinds of correction, and their statuses.
"""
