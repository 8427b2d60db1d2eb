"""Blocks: groups a document's lines into paragraphs, headings, tables, formulas and footnotes.

Start at `group_into_blocks`, in `grouping`.

- `body_lines`: measures the indent, spacing and type of each line, which `grouping` decides by.
- `footnotes`: parts the footnotes from the other lines, so that a paragraph can run on past them.
- `testimony`: finds where each question, answer and speaker's turn starts.
- `claims`: recognises the start of a patent's claims, and of each claim.
- `headings`: tells headings from short paragraphs, and gives them levels.
- `paragraph_numbers`: finds paragraph numbers such as [0045].
- `joining`: joins the blocks into one text, and records where each line went.
- `suspects`: makes the last choice among OCR's readings of a word, and turns the rest into doubts.
- `hyphens`: decides whether to keep a hyphen at the end of a line.
"""
