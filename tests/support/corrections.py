"""Corrects words through the API. A span is named by its words in angle brackets, as in "of a <a> body"."""

import re

CORRECT = """mutation($id: ID!, $hash: String!, $words: [WordInput!]!) {
  correctWords(id: $id, contentHash: $hash, words: $words) {
    errors { code message } corrections { id status } } }"""


def span_of(text, marked):
    """Return the offsets of the bracketed part of `marked`, where that last occurs in the text."""
    left, part, right = re.split("[<>]", marked)
    start = text.rindex(left + part + right) + len(left)
    return start, start + len(part)


async def correct(leadline, document, changes, seen=None):
    """Give each marked span its words, and return the payload. `seen` is the text that offsets count in."""
    seen = seen or await leadline.field(document, "Document", "text contentHash")
    spans = ((span_of(seen["text"], marked), text) for marked, text in changes.items())
    words = [{"start": start, "end": end, "text": text} for (start, end), text in spans]
    return (await leadline.ask(CORRECT, id=document["id"], hash=seen["contentHash"], words=words))[
        "correctWords"
    ]


async def undo(leadline, correction):
    """Undo a correction, and return the codes of any errors."""
    query = "mutation($id: ID!) { undoCorrection(id: $id) { errors { code } } }"
    return [
        each["code"] for each in (await leadline.ask(query, id=correction["id"]))["undoCorrection"]["errors"]
    ]
