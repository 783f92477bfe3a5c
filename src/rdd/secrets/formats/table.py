"""CSV and its like. The first row names the settings, and each cell below is a value of one."""

import re

from rdd.secrets.formats.setting import Setting, unquoted

_CELL = r'(?:"(?:[^"]|"")*+")?[^{separator}\r\n]*+'


def read(text: str, root: Setting) -> None:
    separator = max(",;\t", key=text.partition("\n")[0].count)
    cells = re.compile(_CELL.format(separator=separator))
    columns: list[Setting] = []
    at, column, is_heading = 0, 0, True
    while at < len(text) and (cell := cells.match(text, at)):
        start, end = unquoted(text, *cell.span())
        if is_heading and re.fullmatch(r"[A-Za-z_ -]++", text[start:end]):
            columns.append(Setting(text[start:end], root))
        elif is_heading:
            columns.append(Setting("", root))
            columns[-1].values.append((start, end))
        else:
            columns[min(column, len(columns) - 1)].values.append((start, end))
        column += 1
        if not text.startswith(separator, cell.end()):
            column, is_heading = 0, False
        at = cell.end() + 1
