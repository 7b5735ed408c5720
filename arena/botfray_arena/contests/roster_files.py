"""Reads a roster as a spreadsheet saved it: CSV with any usual separator or encoding, or xlsx."""

import csv
import io
import re
import unicodedata
import zipfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice

from django.core.exceptions import ValidationError
from django.core.validators import validate_email

from botfray.documents import MAX_DOCUMENT_BYTES, decode_text
from botfray.errors import BotfrayError
from botfray_arena.accounts.teams import MAX_TITLE_LENGTH

MAX_ROWS = 5_000
MAX_COLUMNS = 200
MAX_UNPACKED_BYTES = 20_000_000
PROBLEMS_NAMED = 10

# The header is looked for this far down.
_ROWS_ABOVE_HEADER = 50
# What each column may be called, in lower case and without spaces or punctuation.
_HEADINGS = {
    "email": ("email", "emailaddress", "mail", "studentemail"),
    "username": ("username", "user", "login"),
    "name": ("name", "fullname", "studentname", "student"),
    "first": ("firstname", "givenname", "forename"),
    "last": ("lastname", "surname", "familyname"),
    "team": ("team", "teamname", "group", "groupname"),
    "student_id": ("id", "studentid", "idnumber", "studentnumber", "sisuserid"),
}
_LONGEST = {"email": 254, "username": 100, "name": 200, "team": MAX_TITLE_LENGTH, "student_id": 100}

Cells = Sequence[str]


@dataclass(frozen=True)
class RosterRow:
    """One person. `line` is their row's number, as the spreadsheet shows it."""

    line: int
    email: str = ""
    username: str = ""
    name: str = ""
    team: str = ""
    student_id: str = ""


class RosterError(BotfrayError):
    """A roster has bad rows. The message names the first few, and nothing was changed."""

    def __init__(self, problems: Sequence[tuple[int, str]]) -> None:
        self.problems = [f"Row {line}: {why}" for line, why in sorted(problems)[:PROBLEMS_NAMED]]
        if more := len(problems) - len(self.problems):
            self.problems.append(f"And {more} more.")
        super().__init__(" ".join([*self.problems, "Nothing was changed."]))


def read_roster(data: bytes) -> list[RosterRow]:
    """Returns the people of a roster file, or raises an error that names what is wrong with it."""
    if len(data) > MAX_DOCUMENT_BYTES:
        raise BotfrayError(f"The roster is larger than the limit of {MAX_DOCUMENT_BYTES:,} bytes.")
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise BotfrayError("That is an old or a locked Excel file. Save it as .xlsx or as CSV.")
    tables = _sheets(data) if data.startswith(b"PK\x03\x04") else _readings(decode_text(data))
    for table in tables:
        rows = enumerate(table, 1)
        for _, cells in islice(rows, _ROWS_ABOVE_HEADER):
            if columns := _columns(cells):
                return _people(rows, columns, len(cells))
    raise BotfrayError(
        "The roster has no header with a column named email or username. It may also have the "
        "columns name, team and id."
    )


def _readings(text: str) -> Iterator[Iterator[Cells]]:
    """Yields the text's rows under each separator. The right one is that which shows a header."""

    def rows(separator: str) -> Iterator[Cells]:
        reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
        try:
            yield from reader
        except csv.Error as error:
            raise BotfrayError(
                f"The roster cannot be read at line {reader.line_num}: {error}."
            ) from None

    return map(rows, ",;\t|")


def _sheets(data: bytes) -> Iterator[list[Cells]]:
    """Yields the rows of each sheet that is not hidden, from the one that was open."""
    import openpyxl  # here, since it is slow to load and few requests need it

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            members = archive.infolist()
        # Other methods of compression can unpack to any size, whatever the archive claims.
        if sum(each.file_size for each in members) > MAX_UNPACKED_BYTES or any(
            each.compress_type > zipfile.ZIP_DEFLATED for each in members
        ):
            raise BotfrayError(f"The roster unpacks to over {MAX_UNPACKED_BYTES:,} bytes.")
        book = openpyxl.load_workbook(io.BytesIO(data), read_only=True, data_only=True)
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        for sheet in sorted(shown, key=lambda sheet: sheet is not book.active):
            # Some programs state a wrong size for the sheet.
            sheet.reset_dimensions()
            rows = islice(sheet.iter_rows(), 4 * MAX_ROWS + 1)
            yield [
                [_cell_text(c.value, c.number_format) for c in row[:MAX_COLUMNS]] for row in rows
            ]
    except BotfrayError:
        raise
    except Exception as error:  # openpyxl raises errors of many kinds for a damaged file
        raise BotfrayError("That is not an Excel workbook. Save it as .xlsx or as CSV.") from error


def _cell_text(value: object, number_format: str | None) -> str:
    if isinstance(value, int | float) and float(value).is_integer():
        # An id that is stored as a number shows its leading zeros through its format.
        digits = len(number_format) if number_format and set(number_format) == {"0"} else 0
        return str(int(value)).zfill(digits)
    return "" if value is None else str(value)


def _tidy(cell: str) -> str:
    """Returns a cell without stray spaces, or the marks that keep it text in a spreadsheet."""
    cell = " ".join(
        re.sub("[\u200b\ufeff\x1a]|^```\\w*$", "", unicodedata.normalize("NFC", cell)).split()
    )
    quoted = re.fullmatch(r"""="(.*)"|'([=+@-].*)""", cell)
    return (quoted[1] or quoted[2] or "") if quoted else cell


def _columns(cells: Cells) -> dict[str, int]:
    """Returns the place of each known column, or nothing if these cells are not the header."""
    # Separators stay in, so that a row which was split at the wrong one shows no heading.
    words = [re.sub(r"[^\w,;\t|]|_", "", each.casefold()) for each in cells]
    columns = {}
    for column, headings in _HEADINGS.items():
        # The documented heading comes first, and is taken before another word for it.
        if heading := next((each for each in headings if each in words), None):
            columns[column] = words.index(heading)
    if not {"email", "username"} & columns.keys():
        return {}
    for place in columns.values():
        if words[place] in words[place + 1 :]:
            raise BotfrayError(f"The roster has two columns named {_tidy(cells[place])}.")
    return columns


def _people(
    rows: Iterator[tuple[int, Cells]], columns: dict[str, int], width: int
) -> list[RosterRow]:
    people: dict[RosterRow, RosterRow] = {}
    problems: list[tuple[int, str]] = []
    for line, cells in rows:
        if line > 4 * MAX_ROWS or len(people) + len(problems) >= MAX_ROWS:
            raise BotfrayError(f"The roster has more than the limit of {MAX_ROWS:,} rows.")
        found = {name: _tidy(cells[at]) if at < len(cells) else "" for name, at in columns.items()}
        # Lists that were pasted together repeat their header.
        if not any(found.values()) or _columns(cells) == columns:
            continue
        parts = [found.pop("first", ""), found.pop("last", "")]
        found["name"] = found.get("name") or " ".join(filter(None, parts))
        found["email"] = re.sub(r"^mailto:|^.*<|>$", "", found.get("email", "").lower())
        found["student_id"] = re.sub(r"^(\d+)\.0$", r"\1", found.get("student_id", ""))
        if why := _problem(found, cells, width):
            problems.append((line, why))
        else:
            row = RosterRow(line, **found)
            people.setdefault(replace(row, line=0), row)
    if problems:
        raise RosterError(problems)
    if not people:
        raise BotfrayError("The roster has a header, and nobody below it.")
    return list(people.values())


def _problem(found: dict[str, str], cells: Cells, width: int) -> str:
    if any(each.strip() for each in cells[width:]):
        return "it has more cells than the header. Put quotes round a cell with a separator in it."
    if any("@" in each.strip().partition("\n")[2] for each in cells):
        return "a quote is not closed, so the cell runs on into the next person's row."
    if not (found["email"] or found.get("username")):
        first = next(each for each in found.values() if each)
        return f"{first[:60]!r} has neither an email address nor a user name."
    for name, text in found.items():
        label = name.removeprefix("student_")
        if len(text) > _LONGEST[name]:
            return f"the {label} is longer than {_LONGEST[name]} characters."
        if any(unicodedata.category(each) in ("Cc", "Cs") or each == "\ufffd" for each in text):
            return f"the {label} has a character that is not text. Save the file as CSV UTF-8."
    if re.fullmatch(r"\d[.,]\d+E\+\d+", found.get("student_id", ""), re.IGNORECASE):
        return f"the spreadsheet has rounded the id to {found['student_id']}. Format it as text."
    try:
        if found["email"]:
            validate_email(found["email"])
    except ValidationError:
        return f"{found['email']!r} is not an email address."
    return ""
