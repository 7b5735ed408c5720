"""A roster gives the same people, however a spreadsheet saved it."""

import zipfile
from dataclasses import astuple
from io import BytesIO

import openpyxl
import pytest

from botfray.errors import BotfrayError
from botfray_arena.contests.roster_files import read_roster

TABLE = [
    ["email", "name", "team", "id"],
    ["a@example.org", "Student, A", "red", "007"],
    ["c@example.org", "\u00c9tudiante C", "blue", "120"],
]
PEOPLE = [
    ("a@example.org", "", "Student, A", "red", "007"),
    ("c@example.org", "", "\u00c9tudiante C", "blue", "120"),
]


def people(data):
    return [
        astuple(row)[1:] for row in read_roster(data.encode() if isinstance(data, str) else data)
    ]


def text(separator=",", ending="\n"):
    return "".join(separator.join(f'"{cell}"' for cell in row) + ending for row in TABLE)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r"])
def test_any_usual_separator_encoding_and_line_ending(encoding, separator, ending):
    assert people(text(separator, ending).encode(encoding)) == PEOPLE


def test_titles_empty_rows_other_columns_and_stray_case_and_spaces():
    saved = (
        "sep=;\nAlgorithms, spring term;;\n\n Last name ;First Name;E-Mail;Mark;Group;Student ID\n"
        'A;Student,; A@Example.org\u00a0;1,5;red;="007"\n;;;;;\n'
        "C;E\u0301tudiante;mailto:c@example.org;;blue;120;;\n"
        " Last name ;First Name;E-Mail;Mark;Group;Student ID\n"
        "C;\u00c9tudiante;c@example.org;;blue;120\n"
    )
    assert people(saved) == PEOPLE
    assert [row.line for row in read_roster(saved.encode())] == [5, 7]


@pytest.mark.parametrize(
    "saved", [";email;id\n1;a@example.org;12.0", "```csv\nemail,id\na@example.org,12\n```"]
)
def test_unnamed_columns_ids_that_became_numbers_and_a_pasted_fence(saved):
    assert people(saved) == [("a@example.org", "", "", "", "12")]
    assert people("email;;\na@example.org;;") == [("a@example.org", "", "", "", "")]


def test_a_workbook_with_a_cover_sheet_a_title_and_ids_that_are_numbers():
    book, file = openpyxl.Workbook(), BytesIO()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Class")
    for row in [["Algorithms"], [], TABLE[0], *([*row[:3], int(row[3])] for row in TABLE[1:])]:
        sheet.append(row)
    sheet["D4"].number_format = "000"
    book.save(file)
    assert people(file.getvalue()) == PEOPLE
    assert [row.line for row in read_roster(file.getvalue())] == [4, 5]


def bomb():
    file = BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/sharedStrings.xml", bytes(21_000_000))
    return file.getvalue()


@pytest.mark.parametrize(
    ("data", "words"),
    [
        ("", "no header with a column named email or username"),
        ("name,team\nA,red\n", "no header with a column named email or username"),
        ("email\n\n", "nobody below it"),
        ("email,E-mail\na@example.org,b@example.org", "two columns named email"),
        (
            "email,name\na@example.org,A\n\nnobody,B\n,C",
            "Row 4: 'nobody' is not an .* Row 5: 'C' has",
        ),
        ("name,email\nStudent, A,a@example.org", "Row 2: it has more cells than the header"),
        ("email,id\na@example.org,1.23457E+11", "Row 2: the spreadsheet has rounded the id"),
        ('email,name\na@example.org,"A\nb@example.org,B\n', "Row 2: .*quote"),
        (f"email,team\na@example.org,{'x' * 61}", "Row 2: the team is longer than 60"),
        ("email\n" + "x\n" * 12, "Row 11: .* And 2 more. Nothing was changed."),
        ("username\n" + "".join(f"u{n}\n" for n in range(5001)), "limit of 5,000 rows"),
        (b"x" * 1_000_001, "limit of 1,000,000 bytes"),
        (b"\xd0\xcf\x11\xe0\xa1\xb1", "old or a locked Excel file"),
        (b"PK\x03\x04 cut off", "not an Excel workbook"),
        (bomb(), "unpacks to over"),
    ],
    # A zip holds the time at which it was made, and every worker must arrive at the same ids.
    ids=lambda value: ascii(value[:24]) if isinstance(value, str) else "bytes",
)
def test_a_bad_roster_is_refused_with_its_cause(data, words):
    with pytest.raises(BotfrayError, match=words):
        people(data)
