"""Front pages of each age and office, on invented patents."""

import pytest

from domain.detection import detect_kind
from domain.patents.front import read_front_page
from domain.patents.reading import read_patent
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
        ("United States Patent Law\n\nAn introduction.", "OTHER"),
        ("UNITED STATES PATENTS\n\n9,495,429\n\nThis product is covered by it.", "OTHER"),
        ("Pump 3000\n\nAny dispute goes to the district court of Ohio.", "OTHER"),
        (
            "Owner's Manual\n\nDISPUTES GO TO THE DISTRICT COURT.\n\nUnited States Patent 9,495,429",
            "PRODUCT_DOC",
        ),
        (
            f"United States Court of Appeals for the Federal Circuit\n\nThe user manual says:\n\n{GRANT}",
            "LEGAL_TEXT",
        ),
        ("Acme, plaintiff, v. Apex. The district court erred.", "LEGAL_TEXT"),
        (f"DETAILED ACTION\n\n{GRANT}", "OFFICE_ACTION"),
        (
            "The present application is being examined under the first inventor to file provisions.",
            "OFFICE_ACTION",
        ),
        (f"{INTERNATIONAL}\n\n(56) Acme v. Apex, Case No. 1, U.S. District Court; User Manual", "PATENT"),
        (EARLY.replace("UNITED STATES PATENT OFFICE", "Unite States Patent O ce"), "PATENT"),
        (EARLY.replace("STATES PATENT", "[redacted]"), "PATENT"),
        (f"Petitioner's Ex. 1001\n\nAcme v. Apex, IPR2031-00123\n\n{GRANT}", "PATENT"),
        (
            "IN THE UNITED STATES PATENT AND TRADEMARK OFFICE\n\nPatent No.: 9,495,429\n\nTitle: Pump\n\n"
            "PETITION FOR INTER PARTES REVIEW\n\nPatent Trial and Appeal Board",
            "LEGAL_TEXT",
        ),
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


@pytest.mark.parametrize(
    ("heading", "values"),
    [
        (
            "UNITED STATES PATENT OFFICE.|f|ADA DE OKAFOR, OF NEW YORK, N. Y., ÀSSIGNOR OF ONE-HALF TO SVEN|"
            "BERG, OF PLANO, TEXAS.|1 IMPROVEMENT IN|PUMPS.|SpeciHcation fornuing part of Letters Patent No. "
            "174,001, dated March 7, 1876; application fled February 14, 1876.|To all whom it may concern:",
            "US174001; IMPROVEMENT IN PUMPS; ADA DE OKAFOR; SVEN BERG; 1876-02-14; -; 1876-03-07",
        ),
        (
            "Search Room|Patented Aug. 26, 1930 1.773,001|UNITED STATES PATENT OFFICE|ADA OKAFOR, "
            "OF DAYTON, OHIO, ASSIGNOR TO PUMP WORKS, A CORPORATION OF OHIO LIFT PUMP|"
            "Application fled January 7, 1927.",
            "US1773001; LIFT PUMP; ADA OKAFOR; PUMP WORKS; 1927-01-07; -; 1930-08-26",
        ),
        (
            "United States Patent Office Pateited Nov. 14. 1967|3,353,001|PUMP, OF THE LIFT TYPE Ada van "
            "Berg, Los Angeles, Sven B.|Okafor, Plano, and Li Wei, Austin, Tex., assignors to Pump Works, "
            "Plano, Tex.|Continuation of application Ser. No. 102,698, Apr. 13, 1961. This application "
            "Nov. 29, 1965, Ser. No. 516,830 2 Claims. (Cl. 331—94.5)|The rotor (54) turns.",
            "US3353001; PUMP, OF THE LIFT TYPE; Ada van Berg|Sven B. Okafor|Li Wei; Pump Works; 1965-11-29; "
            "1961-04-13; 1967-11-14",
        ),
        (
            "Patented Jan. 3, 1950 Des. 156,701|UNITED STATES PATENT OFFICE|156,701|DESIGN FOR A PUMP|"
            "Ada Okafor, Dayton, Ohio|Application May 2, 1949, Serial No. 2,345",
            "USD156701; DESIGN FOR A PUMP; Ada Okafor; -; 1949-05-02; -; 1950-01-03",
        ),
        (
            "United States Patent|[11] 3,552,001|[72] Inventor Ada B. Okafor Palo Alto, Calif.|"
            "[22] Filed May 2, 1968|[45] Patented Jan. 5, 1971|[54] LIFT PUMP 4 Claims, 2 Drawing Figs.",
            "US3552001; LIFT PUMP; Ada B. Okafor; -; 1968-05-02; -; 1971-01-05",
        ),
        (
            "United States Patent (19)|[11] 4,136,001|(4S) Jan. 23, 1979|54) PUMP FOR (2S)-BUTANOL|AND WATER|"
            "(73) Inventor: Ada Okafor, Dayton, Ohio",
            "US4136001; PUMP FOR (2S)-BUTANOL AND WATER; Ada Okafor; -; -; -; 1979-01-23",
        ),
        (
            "US005333001A|United States Patent [19]|[45] Date of Patent: Jul. 26, 1994|LIFT PUMP|"
            "7S Inventor: Ada Okafor, Dayton, Ohio",
            "US5333001; LIFT PUMP; Ada Okafor; -; -; -; 1994-07-26",
        ),
        (
            "United States Patent Office.|ADA OKAFOR, SVEN BERG, AND LI WEI, OF DAYTON, OHIO.|"
            "Letters Patent No. 100,001, dated March 1, 1870.|LIFT PUMP. BEST AVAILABLE COP|The Schedule",
            "US100001; LIFT PUMP; ADA OKAFOR|SVEN BERG|LI WEI; -; -; -; 1870-03-01",
        ),
        (
            "UNITED STATES PATENT OFFICE.|ADA OKAFOR, OF DAYTON, OHIO.|PUMP.|Specification forming part of "
            "Letters Patent No. 157,001, dated November 24, 1874; Reissue No. 6,901, dated February 8, 1876.",
            "USRE6901; PUMP; ADA OKAFOR; -; -; -; 1876-02-08",
        ),
        (
            "Patented Aug. 27, 1935 Plant Pat. 101|UNITED STATES PATENT OFFICE|101|ROSE|Ada Okafor, Los "
            "Altos, Sven Berg, Napa, Napa County, Calif., and Li Wei, Davis, Calif.|"
            "Application April 17, 1935|(Granted under the act of March 3, 1883)",
            "USPP101; ROSE; Ada Okafor|Sven Berg|Li Wei; -; 1935-04-17; -; 1935-08-27",
        ),
        (
            "[11] 3,600,001|[72] Inventors Ada Okafor Munich; Sven Berg, Jena, both of Germany|[54] PUMP",
            "US3600001; PUMP; Ada Okafor|Sven Berg; -; -; -; -",
        ),
        (
            "(11) Publication number: 0 523 001 A1|(12) EUROPEAN PATENT APPLICATION|(43) Date of "
            "publication: 20.01.93|(72) Inventor: Okafor, Ada|Inventor: van Berg, Sven|(54) Pump",
            "EP0523001A1; Pump; Ada Okafor|Sven van Berg; -; -; -; 1993-01-20",
        ),
    ],
)
def test_a_heading_of_each_age_is_read_through_slips_of_ocr(heading, values):
    found = record(heading.replace("|", "\n\n"))
    fields = ("number", "title", "inventor", "assignee", "filing_date", "priority_date", "publication_date")
    assert "; ".join(found.get(field, "-") for field in fields) == values


SHEET = "Jan. 24, 1950 A. B. OKAFOR 2,495,001"


@pytest.mark.parametrize(
    ("front", "heads", "discrepancy"),
    [
        ("2,495,001", [SHEET, "2 2,495,001", "2,495,007 3"], None),
        ("[redacted]", [SHEET, "Filed Oct. 8, 1945"], "Part of the title"),
        ("", [SHEET], None),
        ("2,495,007", [SHEET, SHEET, "2.495,001 S"], None),
        ("2,995,001", [SHEET], None),
        ("2,495,₀01", ["Patented Jan. 24, 1950"], None),
        (
            "2,495,007",
            ["Patented Jan. 24, 1950", "2 2,495,601", "2,495,001 3", "4 2,496,001"],
            "may be US2495001 or US2495007",
        ),
        ("2,495,001", [SHEET.replace("24", "21"), "Patented Jan. 24, 1950"], None),
        ("2,495,001", [SHEET.replace("001", "007")], "may be US2495001 or US2495007"),
        ("2,495,001", ["Patented Jan. 24, 1956"], "does not go with the date Jan. 24, 1956"),
        ("2,495,001", ["Patented Jan. 21, 1950"], "not a day of the week"),
    ],
)
def test_the_pages_vote_on_the_number_and_the_date(front, heads, discrepancy):
    text = EARLY.replace("9,495,429", front).replace("6 Claims", "1 Claim") + "\n\nI claim:\n\nA pump."
    heads = list(enumerate(heads, 1))
    found, discrepancies = record(text, heads), read_patent(text, heads).discrepancies
    assert found["number"] == "US2495001"
    assert [discrepancy in each for each in discrepancies] == [True] * bool(discrepancy)
    assert discrepancy or found["publication_date"] == "1950-01-24"


@pytest.mark.parametrize(
    ("printed", "read", "on_sheets", "discrepancy"),
    [
        ("LIFT", "LIFTNG", "", "The title has “LIFTNG”, which may be a misreading of “LIFTING”."),
        ("LIFT", "ROTARV", "ROTARY PUMP", "The title has “ROTARV”, which may be a misreading of “ROTARY”."),
        ("LIFT", "ROTARY", "ROTARY PUMP", None),
        ("PUMP", "PUMPS", "", None),
        ("Ada B. Okafor, West Newton, and Sven Berg,", "", "", "No inventor was found."),
    ],
)
def test_a_doubtful_title_or_a_missing_inventor_is_reported(printed, read, on_sheets, discrepancy):
    text = EARLY.replace("9,495,429", "2,495,001").replace("6 Claims", "1 Claim").replace(printed, read)
    patent = read_patent(f"{text}\n\nI claim:\n\nA lifting pump.", [(1, SHEET), (1, on_sheets)])
    assert patent.discrepancies[-1:] == ((discrepancy,) if discrepancy else ())


def test_a_missing_number_is_reported_of_a_patent_and_not_of_a_listing_of_claims():
    assert (
        read_patent(GRANT.replace("99,000,123", "")).discrepancies[0] == "The patent's number was not found."
    )
    assert read_patent("Listing of Claims:\n\n1. (New) A pump.").discrepancies == ()


@pytest.mark.parametrize(
    ("read", "on_sheets", "title"),
    [
        ("LÍFT PUMPP", "LIFT PUMP", "LIFT PUMP"),
        ("LIFTPUMP", "LIFT PUMP", "LIFT PUMP"),
        ("LIFT PUMP", "LIFT PUMF", "LIFT PUMP"),
        ("LIFT PUMPS", "LIFT PUMP", "LIFT PUMPS"),
        ("LIFT PUMPP", "", "LIFT PUMPP"),
    ],
)
def test_the_sheets_mend_a_title_or_a_name_only_with_what_they_read(read, on_sheets, title):
    text = EARLY.replace("LIFT PUMP", read).replace("Okafor", "Okator") + "\n\nA pump can lift water."
    found = record(text, [(1, SHEET), (1, on_sheets), (2, SHEET)])
    assert (found["title"], found["inventor"]) == (title, "Ada B. Okafor|Sven Berg")
