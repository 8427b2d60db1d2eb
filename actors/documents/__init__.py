"""The commands and steps that take a document from an uploaded file to citable text.

Start with `ingest`, and follow the pipeline in order:

- `files` fetches, inspects and unlocks the file.
- `pages` reads its pages, with OCR where necessary.
- `text_extraction` stores its text and passages, which `assembly` builds in a subprocess.
- `attachments` makes documents of the files that are embedded in it.
- `completion` sets its final state, once `actors.figures` has processed its images.

`citations` looks up quotations and cites, and `editing` lets a person change a document's names. The helpers
are `states`, `records`, `revisions`, `same_text`, `portfolios` and `unread`.
"""
