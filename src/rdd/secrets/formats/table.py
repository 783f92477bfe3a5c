"""CSV and its like. A heading names a setting, and each cell below it is a value."""

import re

from rdd.secrets import names
from rdd.secrets.formats.setting import Setting, unquoted

_CELL = r'(?:"(?:[^"]|"")*+")?[^{separator}\n]*+'
_HEADING = r"[A-Za-z_ -]{1,60}+"
_MOST_ROWS_ABOVE_THE_HEADING = 10  # a title, or a spreadsheet's `sep=;`


def read(text: str, root: Setting) -> None:
    separator = max(",;\t", key=text[:2000].count)
    cells = re.compile(_CELL.format(separator=separator))
    columns: dict[int, Setting] = {}
    at = row = column = 0
    while at < len(text) and (cell := cells.match(text, at)):
        start, end = unquoted(text, at, at + len(cell[0].rstrip()))
        if column not in columns:
            columns[column] = Setting("", root)
        if _is_heading(text[start:end], row, columns[column]):
            columns[column] = Setting(text[start:end], root)
        else:
            columns[column].values.append((start, end))
        column += 1
        if not text.startswith(separator, cell.end()):
            row, column = row + 1, 0
        at = cell.end() + 1


def _is_heading(cell: str, row: int, above: Setting) -> bool:
    if row > _MOST_ROWS_ABOVE_THE_HEADING or not re.fullmatch(_HEADING, cell):
        return False
    return row == 0 or (names.is_telling(cell) and not names.is_telling(above.name))
