"""Workbooks for tests. A cell is a value, or a value and its number format."""

import openpyxl


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append([each[0] if isinstance(each, tuple) else each for each in row])
            for place, each in enumerate(row, 1):
                if isinstance(each, tuple):
                    sheet.cell(sheet.max_row, place).number_format = each[1]
    book.save(path)
    return path
