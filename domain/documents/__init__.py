"""Documents: what is extracted from a file, how its text is cited, and the states of ingestion.

Start with `content`, for pages, lines, blocks and pictures. `notices` has what a file holds besides its
text. `tables` has a table's shape, and `cells` its cells and their headings.

- Cites: `citations` makes the cite of a span, `cite_lookup` finds the span of a cite, `sources` names the
  document, and `highlights` finds a span's boxes on the page.
- Ingestion: `states`, `jobs`, `kinds`, `urls`, `chunking` and `typed_pages`.
- Export: `markdown`.
"""
