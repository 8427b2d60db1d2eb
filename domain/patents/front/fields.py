"""Splits a patent's front page into fields.

A field is found by its INID code, the standard number printed before it, such as (54) for the title. Where
there is no code, it is found by its label, such as "Inventors".
"""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import pairwise

from domain.text.misreadings import as_digits
from domain.text.spans import Span

Fields = Mapping[str, Sequence[Span]]
"""The spans of a front page's fields, without their labels, by INID code."""

# At the start of a line, a code is known even if OCR has misread a digit or a bracket.
_CODE = (
    r"(?:^|(?<=[\s)\u3040-\u9fff]))[(\[（] ?(?P<code>[1-8]\d|\*+|[Il1][Oo0]) ?[)\]）]"
    r"|^(?:[(\[{]|[1Il]?(?=\w\w[)\]}]))(?P<broken>2[12l]|4[5S]|[5S][47]|7[1-6lS])[)\]}1IlJ]?(?=\s+[A-Z])"
)
# The labels that stand for each INID code. Those under "0" only end the field before them. The words in
# capitals are tags of the USPTO's old full-text format.
_LABELS = {
    "10": r"Patent N(?:o\.?|umber)|Pub\. ?No\.?|Publication number|WKU",
    "45": r"Date of Patent|Pub\. ?Date|Publication date|Date of publication(?: of application)?|Patented|ISD",
    "21": r"Appl\. ?No\.?|Application (?:No\.|number)|APN",
    "22": r"Filed|Filing date|Date of filing|APD",
    "30": r"Foreign Application Priority Data|Priority(?: date)?|PRIR",
    "60": r"Related U\.? ?S\.? ?(?:Application Data|Patent Documents)|RLAP",
    "54": r"Title|TTL",
    "57": r"Abstract(?: of the disclosure)?|ABST",
    "72": r"Inventors?(?:\(s\))?|INVT",
    "71": r"Applicants?(?:\(s\))?",
    "73": r"(?:Current |Original )?Assignees?|ASSG",
    "0": r"Family ID|Prior Publication Data|Current [\w.]+ Class|References Cited|Publication Classification|"
    r"Correspondence Address|Primary Examiner|Classifications|Prior art \w+|Legal status|Other (?:versions|"
    r"languages)|Worldwide applications|CLAS|UREF|FREF|OREF|LREP|BSUM|PARN|NCL|APT|SRC",
}
_LABEL = "|".join(f"(?P<c{code}>{labels})" for code, labels in _LABELS.items())
_FIELD_START = re.compile(
    rf"(?-i:{_CODE})|(?:^(?:(?:[^\sa-z]\S{{0,3}})?[ \t](?=Inventor|Assignee))?|(?<=\d\. ))(?:{_LABEL})"
    rf"(?=[ \t]*(?:[:.：]?$|[:：\t]|[A-Z][a-z]+\.? \d|[A-Z]{{0,2}} ?\d)|  )",
    re.MULTILINE | re.IGNORECASE,
)
_LABEL_AFTER_CODE = re.compile(
    r"\s*(?:[^\n\d:：,;]{1,40}?(?: \(for [^)]{1,60}\))?[:：]|Inventors?; and"
    r"|(?:Inventor|Assignee|Applicant)(?:\(s\)|s?\b)|We,"
    r"|(?i:abstract(?: title)?)\b\.?|(?:发明|实用新型)名称|摘要|申请[人号日]|专利权人|发明人|[:.])?\s*"
)
# These labels say more surely than a code, which may be misread, what their field is.
_SURE_LABEL = re.compile(r"\s*(?:(?P<c72>Inventor)|(?P<c73>Assignee)|(?P<c45>Date of Patent))")
# In the USPTO's old tagged files, these tags also occur inside the records of other applications.
_NESTED_TAG = re.compile(r"APN|APD|ISD")
_SENTENCE_GOES_ON = re.compile(r" ?[a-z,;]|\.\s")
_MAX_FIELD_LENGTH = 6000


def split_fields(front: str) -> Fields:
    """Split a front page into its fields."""
    marks = list(_find_field_starts(front))
    found = defaultdict(list)
    for (code, _, start), (_, end, _) in pairwise([*marks, ("0", len(front), 0)]):
        label = _LABEL_AFTER_CODE.match(front, start, end)
        start = label.end() if label else start
        end = start + len(front[start : min(end, start + _MAX_FIELD_LENGTH)].rstrip())
        if start < end:
            found[code].append(Span(start, end))
    return dict(found)


def _find_field_starts(front: str) -> list[tuple[str, int, int]]:
    """Return the INID code and the offsets of each code or label that starts a field."""
    marks: list[tuple[str, int, int]] = []
    for mark in _FIELD_START.finditer(front):
        label = _SURE_LABEL.match(front, mark.end())
        printed = None if label else mark["code"] or mark["broken"]
        code = as_digits(printed or ((label or mark).lastgroup or "")[1:])
        within = marks[-1][0] if marks else None
        # Reference numerals look like codes, in an abstract or in the middle of any sentence.
        is_inline = printed and mark.start() > 0 and front[mark.start() - 1] != "\n"
        is_numeral = is_inline and (within == "57" or _SENTENCE_GOES_ON.match(front, mark.end()))
        # A reissued patent gives the original patent's number and dates under the same labels as its own.
        is_original = within == "64" and not printed and code in ("10", "21", "22")
        if not (is_numeral or is_original or (_NESTED_TAG.fullmatch(mark[0]) and within in ("30", "60"))):
            marks.append((code, *mark.span()))
    return marks
