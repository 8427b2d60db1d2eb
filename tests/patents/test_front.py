"""Front pages of each age and office, on invented patents."""

import pytest

from domain.detection import detect_kind
from domain.patents.front import read_front_page
from domain.patents.record import short_name_of

GRANT = """(12) United States Patent

Okafor et al.

(Io) Patent No.: US 99,000,123 B2

(45) Date of Patent: *Mar. 19,2031

(54) SELF-PRIMING PUMP

(75) Inventors: Ada B. Okafor, Austin; Li Wei, Jr.; Sven

Berg, both of Plano, all of TX (US)

(73) Assignees: Wellhead Co., Ltd., Kyoto (JP); Pump Works, Inc., Plano, TX (US)

(21)	Appl. No.:	99/123, 456
(22)	Filed:	Sep. 2, 2029

Related U.S. Application Data

(62) Division of application No. 98/558,312, filed on Sep. 11, 2027, now Pat. No. 98,080,243.

(30) Foreign Application Priority Data

Feb. 30, 2020 (JP) 1; Aug. 7, 2026	(JP) 2026-021771

(57) ABSTRACT

A pump (10) has a rotor (21) and a seal (54).

8 Claims, 4 Drawing Sheets"""
EARLY = """UNITED STATES PATENT OFFICE

9,495,429

LIFT PUMP

Ada B. Okafor, West Newton, and Sven Berg, Waltham, Mass., assignors to Pump Works, Inc., Newton, Mass.

Application October 8, 1945, Serial No. 620,919

6 Claims."""
EUROPEAN = """(19) European Patent Office

(11) EP 9 577 413 A1

(43) Date of publication:

21.09.2005 Bulletin 2005/38

(22) Date of filing: 18.12.2003

(71) Applicant: Pumpenwerk GmbH 80538 München (DE)

(72) Inventors:

• OKAFOR, Ada, 80538 München (DE)

(51) Int Cl.: F04B 1/00

• BERG, Sven, 80538 München (DE)

(54) LIFT PUMP"""
INTERNATIONAL = """(10) International Publication Number

WO 2031/151004 A1

(43) International Publication Date 23 August 2031 (23.08.2031)

(21) International Application Number: PCT/US2030/004355

(72) Inventors: OKAFOR, Ada; 1 Main Street, Austin (US). BERG, Sven; 2 Elm Street, Plano (US).

(54) Title: LIFT PUMP"""
OFFICE_PAGE = """United States Patent	D945,062
Okafor ,   et al.	September 13, 2031

Lift pump

Inventors:	Okafor; Ada B. (Austin, TX), Berg; Sven (Plano, TX)
Assignee:	Pump Works, LLC (Plano, TX)
Filed:	November 30, 2030"""
SEARCH_PAGE = """US99000123B2 - Lift pump - Google Patents

Abstract

A pump has a rotor.

Inventor

Ada Okafor

Current Assignee

Pump Works Inc

Priority date 2026-08-07

Publication date 2031-03-19"""


def record(text, heads=()):
    found = {}
    for fact in read_front_page(text, heads).facts:
        found.setdefault(fact.field.lower(), []).append(fact.value)
    return {field: "|".join(values) for field, values in found.items()}


def test_a_grant():
    assert record(GRANT) == {
        "number": "US99000123B2",
        "title": "SELF-PRIMING PUMP",
        "inventor": "Ada B. Okafor|Li Wei, Jr.|Sven Berg",
        "assignee": "Wellhead Co., Ltd.|Pump Works, Inc.",
        "application_number": "99/123,456",
        "filing_date": "2029-09-02",
        "priority_date": "2026-08-07",
        "publication_date": "2031-03-19",
        "abstract": "A pump (10) has a rotor (21) and a seal (54).",
        "related_application": "Division of application No. 98/558,312",
    }
    assert [GRANT[each.start : each.end] for each in read_front_page(GRANT).facts][:3] == [
        *("US 99,000,123 B2", "SELF-PRIMING PUMP", "Ada B. Okafor")
    ]


@pytest.mark.parametrize(
    ("text", "values"),
    [
        (EARLY, "US9495429; LIFT PUMP; Ada B. Okafor|Sven Berg; Pump Works, Inc.; 1945-10-08; 1950-01-24"),
        (EUROPEAN, "EP9577413A1; LIFT PUMP; Ada OKAFOR|Sven BERG; Pumpenwerk GmbH; 2003-12-18; 2005-09-21"),
        (INTERNATIONAL, "WO2031151004A1; LIFT PUMP; Ada OKAFOR|Sven BERG; -; -; 2031-08-23"),
        (
            OFFICE_PAGE,
            "USD945062; Lift pump; Ada B. Okafor|Sven Berg; Pump Works, LLC; 2030-11-30; 2031-09-13",
        ),
        (
            "UNITED STATES PATENT OFFICE.\n\nADA OKAFOR AND SVEN BERG, OF DAYTON, OHIO.\n\nLIFT PUMP.\n\n"
            "No. 921,393. Specification of Letters Patent. Patented May 22, 1906.",
            "US921393; LIFT PUMP; ADA OKAFOR|SVEN BERG; -; -; 1906-05-22",
        ),
        (
            "Patented Mar. 3, 1925.\n\n9,528,123\n\nUNITED STATES PATENT OFFICE.\n\n"
            "ADA OKAFOR, OF DAYTON, OHIO, ASSIGNOR TO PUMP WORKS, OF PLANO, TEXAS.\n\nLIFT PUMP.",
            "US9528123; LIFT PUMP; ADA OKAFOR; PUMP WORKS; -; 1925-03-03",
        ),
        (
            "(10) WO 2009/151004 A1\n(71) Applicant (for all designated States except US): "
            "PUMP CORP. [US/US]; 1 Main (US).\n(72) Inventors; and\n(75) Inventors/Applicants (for US only): "
            "McDONALD, Ann Marie [US/US]; 2 Elm (US). BERG, Sven [SE/US]; 3 Oak (US).\n(54) Title: PUMP",
            "WO2009151004A1; PUMP; Ann Marie McDONALD|Sven BERG; PUMP CORP.; -; -",
        ),
        ("[11] Patent Number: Plant 99,123\n\n[54] ROSE", "USPP99123; ROSE; -; -; -; -"),
        (SEARCH_PAGE, "US99000123B2; Lift pump; Ada Okafor; Pump Works Inc; -; 2031-03-19"),
    ],
)
def test_another_form(text, values):
    found = record(text, [(1, "Filed Oct. 8, 1945"), (1, "Jan. 24, 1950 A. B. OKAFOR 9,495,429")])
    fields = ("number", "title", "inventor", "assignee", "filing_date", "publication_date")
    assert ("; ".join(found.get(field, "-") for field in fields), detect_kind(text, ())) == (values, "PATENT")


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("Memo\n\nWe should look at United States Patent 9,495,429, filed in 1945.", "OTHER"),
        ("United States Patent No. 9,495,429 is asserted against us.", "OTHER"),
        (f"DETAILED ACTION\n\n{GRANT}", "OFFICE_ACTION"),
        (f"{INTERNATIONAL}\n\n(56) Complaint, U.S. District Court", "PATENT"),
        ("Amendments to the Claims\n\n1. (Original) A pump.", "PATENT"),
    ],
)
def test_speaking_of_a_patent_does_not_make_one(text, kind):
    assert detect_kind(text, ()) == kind


@pytest.mark.parametrize(
    "inventor",
    [
        "Ada B. Okafor",
        "Ada OKAFOR",
        "OKAFOR Ada",
        "ADA OKAFOR",
        "Ada Okafor, Jr.",
        "A.J. Okafor",
        "Ada Okafor, MD",
    ],
)
def test_the_short_name(inventor):
    assert short_name_of("US99000123B2", inventor) == "Okafor '123"


def test_a_family_name_keeps_its_particles_and_inner_capitals():
    names = ("Ada B. Van Hook", "Ann McDONALD", "ADA O'NEIL", "Di Wu")
    assert [short_name_of("US9000123", name)[:-5] for name in names] == [
        "Van Hook",
        "McDonald",
        "O'Neil",
        "Wu",
    ]


def test_a_reissue_has_the_priority_of_its_original():
    found = record(
        "(10) Patent Number: US RE99,123 E\n\n(22) Filed: May 5, 2012\n\nReissue of:\n\n"
        "(64) Patent No.: 9,654,321\n\nIssued: Feb. 2, 2010\n\nAppl. No.: 11/222,333\n\nFiled: Mar. 3, 2005"
    )
    assert (found["number"], found["filing_date"], found["priority_date"]) == (
        "USRE99123E",
        "2012-05-05",
        "2005-03-03",
    )
    assert found["related_application"] == "Appl. No.: 11/222,333"
