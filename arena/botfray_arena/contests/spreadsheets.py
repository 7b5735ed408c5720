"""Writes tables that hold people's own text, so that no spreadsheet takes any for a formula."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

Cell = str | float | None

# Where semicolons are the separator, a spreadsheet starts a new cell after each.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+@-])")


def as_csv(rows: Iterable[Sequence[Cell]]) -> str:
    """Returns the rows as CSV. Text that could start a formula gets an apostrophe before it."""

    def shown(cell: Cell) -> str:
        if isinstance(cell, str):
            return _FORMULA.sub(r"\1'", cell)
        return "" if cell is None else f"{cell:g}"

    text = io.StringIO()
    csv.writer(text).writerows([shown(cell) for cell in row] for row in rows)
    return text.getvalue()


def as_xlsx(rows: Iterable[Sequence[Cell]]) -> bytes:
    """Returns the rows as a workbook, in which ids keep their zeros and names their accents."""
    import openpyxl  # here, since it is slow to load and few requests need it
    from openpyxl.utils import get_column_letter

    book, file = openpyxl.Workbook(), io.BytesIO()
    sheet = book.worksheets[0]
    for line, row in enumerate(rows, 1):
        for column, value in enumerate(row, 1):
            cell = sheet.cell(line, column, value)
            if isinstance(value, str):
                cell.data_type = "s"
    for cells in sheet.columns:
        longest = max(len(str(cell.value or "")) for cell in cells)
        sheet.column_dimensions[get_column_letter(cells[0].column or 1)].width = (
            min(longest, 40) + 2
        )
    sheet.freeze_panes = "A2"
    book.save(file)
    return file.getvalue()
