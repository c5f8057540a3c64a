"""A file's values, as the site is to get them."""

import datetime

import openpyxl
import pytest
import xlsxwriter

from tabkernel import BrowserError
from tabkernel.errors import SessionError
from tabkernel.skills.batch.table import Choices, Table
from tabkernel.skills.folder import Manifest, Parameter
from tabkernel.skills.parameters import converted
from tests.support.sheets import workbook

PEOPLE = [{"full_name": "Åsa Ek, Jr", "code": "007"}, {"full_name": 'Bo "B"', "code": "=1+1"}]
DATE, PRICE = {"type": "date"}, {"type": "number"}


def read(tmp_path, content, **options):
    file = tmp_path / "rows.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return rows_of(file, **options)


def rows_of(file, code=None, given=(), function=None, **options):
    parameters = {"full_name": {"required": True}, "code": {"required": False, **(code or {})}}
    skill = Manifest(
        format=3, name="a", description="", parameters=parameters, steps=[], function=function
    )
    table = Table(file, skill, Choices(**options))
    table.check_covers(given)
    return [row.values for row in table.rows]


@pytest.mark.parametrize(
    "content",
    [
        'full_name,code\n"Åsa Ek, Jr",007\n"Bo ""B""",=1+1',
        '\ufeff Full Name ;CODE\r\n\r\nÅsa Ek, Jr;007\r\n;\r\n"Bo ""B""";=1+1\r\n\r\n',
        'People, 2027\n\nnote\tcode\tfull-name\t\nx\t007\tÅsa Ek, Jr\t\n\t=1+1\tBo "B"\n',
        'sep=;\rfull name;code\rÅsa Ek, Jr;007\rfull name;code\rBo "B";=1+1\r',
        'full_name,code,x\n"Åsa Ek, Jr",007,1\n"Bo ""B""",=1+1,2\n,,#N/A\n,,0',
        'code, full_name\n007, "Åsa Ek, Jr"\n=1+1, "Bo ""B"""\n',
    ],
)
def test_rows_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == PEOPLE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"PK\3\4\0\0", "CSV UTF-8"),
        ("", "no header"),
        ("Ann,007", "Its parameters are: full_name, code"),
        ("full_name,code\n", "no rows"),
        ("full_name,Full Name\na,b", "two columns"),
        ("full_name,cde\na,b", "no column code, but has 'cde'"),
        ("full_name,code,sum\na,1,2.50\nTotal:,,2.50", "a total in line 3"),
        ("full_name,code\na,2\nb,3\nTotal,5", "a total in line 4: 'Total, 5'.*--skip-line 4"),
        ("full_name,code\na,2\nb,3\nTotal (2 items),5", "a total in line 4"),
        ("full_name,code\n,kg\na,2\nb,3", "a row of units in line 2"),
        ("full_name,code\n(text),(pcs)\na,2", "a row of units in line 2"),
        ("full_name,code\na,2\nb,3\n\nExported on 1 March 2027", "a footer in line 5"),
        ("full_name\na\nb\nExported on 2027-03-01", "a footer in line 4"),
        ("full_name,code\na,2\nb,3\nFor internal use only,", "a note, and not a row in line 4"),
        ("code\n1", "no column full_name"),
        ("full_name,code,town\na,1,x\n,,Oslo", "no value for any parameter in line 3"),
        ("full_name,code\na,1\nEk, Jr,2", "3 values in line 3"),
        ('full_name,code\na,1\n"open,2\nb,3', "from line 3"),
    ],
)
def test_a_file_that_cannot_be_read_names_the_cause(tmp_path, content, cause):
    with pytest.raises(SessionError, match=cause):
        read(tmp_path, content)


def test_a_line_that_does_not_fit_can_be_skipped_or_kept(tmp_path):
    content = "full_name,code\nTotal Energies,2\nb,3\nTotal,5"
    assert len(read(tmp_path, content, skip=[4])) == 2
    assert read(tmp_path, content, keep=[4])[-1] == {"full_name": "Total", "code": "5"}


def test_excel_cells_read_as_they_show(tmp_path):
    shown = {
        (7, "00000"): "00007",
        (datetime.date(2027, 3, 1), "dd/mm/yyyy"): "2027-03-01",
        (datetime.datetime(2027, 3, 1, 9, 30), "m/d/yy h:mm"): "2027-03-01T09:30",
        (0.1 + 0.2, "General"): "0.3",
        (1250.5, "#,##0.00"): "1250.50",
        (0.15, "0%"): "15%",
        (1234, "000\\ 00"): "012 34",
        (12345678901234, "General"): "12345678901234",
        ("007", "@"): "007",
        (True, "General"): "true",
        (None, "General"): "",
        (23.7881, "0.00"): "23.79",
        (1.005, "0.00"): "1.01",
        (2.5, "0"): "3",
        (-0.001, "0.00"): "0.00",
        (15, "0\\%"): "15%",
        (0.1234, "0.0%"): "12.3%",
        (42, '"INV-"0000'): "INV-0042",
        (123456789, "000\\.000\\.000\\-00"): "001.234.567-89",
        (5551234567, "[<=9999999]###\\-####;\\(###\\)\\ ###\\-####"): "(555) 123-4567",
        (1.5, "# ?/?"): "1 1/2",
        (1234.5, "#,##0.00\\ [$€-407]"): "1234.50",
        (-12.5, '_("$"* #,##0.00_);_("$"* \\(#,##0.00\\);_("$"* "-"??_);_(@_)'): "-12.50",
        (-12.5, "0.00;[Red]0.00"): "-12.50",
        (1.5, "[h]:mm"): "36:00",
        (datetime.datetime(2027, 3, 1, 9, 30), "yyyy-mm-dd"): "2027-03-01",
        (datetime.datetime(2027, 3, 1, 9, 30, 20), "h:mm AM/PM"): "09:30",
        (datetime.date(2027, 3, 1), "mm/yy"): "03/27",
        (42, '0000"-A"'): "0042-A",
        (7, '"{1} "00'): "{1} 07",
        (1.25, 'General" m"'): "1.25 m",
        ("7", '"ID-"@'): "ID-7",
    }
    rows = [["Codes, 2027"], [], ["Full name", "Code"], *(["Ann", each] for each in shown)]
    file = workbook(tmp_path / "rows.xlsx", Notes=[["Hello"]], Data=rows)
    assert [row["code"] for row in rows_of(file)] == [*shown.values()]


def test_an_excel_file_that_is_ambiguous_or_faulty_names_the_cause(tmp_path):
    header = ["full_name", "code"]
    file = workbook(tmp_path / "two.xlsx", Old=[header, ["a", 1]], New=[header, ["b", 2]])
    assert rows_of(file, sheet="new") == [{"full_name": "b", "code": "2"}]
    formula = workbook(tmp_path / "formula.xlsx", Data=[header, ["a", "=1+1"]])
    (renamed := tmp_path / "renamed.xlsx").write_text("full_name\\nAnn")
    for path, options, cause in [
        (file, {}, "sheet 'Old' and sheet 'New'.*--sheet"),
        (file, {"sheet": "Neu"}, "Its sheets are: Old, New"),
        (formula, {}, "never computed in line 2"),
        (workbook(tmp_path / "card.xlsx", A=[header, ["a", 4111111111111110]]), {}, "15 digits"),
        (workbook(tmp_path / "error.xlsx", A=[header, ["a", "#REF!"]]), {}, "#REF! in line 2"),
        (renamed, {}, "not an Excel workbook"),
    ]:
        with pytest.raises(SessionError, match=cause):
            rows_of(path, **options)


def test_a_date_in_another_spelling_is_converted_unless_it_is_ambiguous():
    def date(text):
        return converted("due", Parameter(required=True, type="date"), text)

    for text in (
        "31.01.2027",
        "31/01/2027",
        "1/31/2027",
        "2027/01/31",
        "31 Jan 2027",
        " 2027-01-31",
    ):
        assert date(text) == "2027-01-31"
    assert [*map(date, ["", "tomorrow"])] == ["", "tomorrow"]
    with pytest.raises(BrowserError, match="2027-01-02 or 2027-02-01"):
        date("01/02/2027")
    for text in ("46418", "31.02.2027", "1/2/50"):
        with pytest.raises(BrowserError, match="a date that exists"):
            date(text)


def test_hidden_rows_and_merged_cells_are_named(tmp_path):
    file = workbook(tmp_path / "rows.xlsx", Data=[["full_name", "code"], ["a", "x"], ["b", "y"]])
    book = openpyxl.load_workbook(file)
    book.active.merge_cells("B2:B3")
    book.save(file)
    with pytest.raises(SessionError, match="merged cells B2:B3"):
        rows_of(file)
    book.active.row_dimensions[3].hidden = True
    book.save(file)
    with pytest.raises(SessionError, match="1 hidden rows, from line 3"):
        rows_of(file)
    assert rows_of(file, skip=[3]) == [{"full_name": "a", "code": "x"}]


def codes(tmp_path, texts, code, separator=";", **options):
    lines = "".join(f'Ann{separator}"{each}"\n' for each in texts)
    rows = read(tmp_path, f"full_name{separator}code\n{lines}", code=code, **options)
    return [row["code"] for row in rows]


@pytest.mark.parametrize(
    ("code", "texts", "values"),
    [
        (DATE, ["14/03/2027", "02/03/2027"], ["2027-03-14", "2027-03-02"]),
        (DATE, ["2/3/2027", "3/21/27", ""], ["2027-02-03", "2027-03-21", ""]),
        (DATE, ["3/3/2027 0:00", "02.03.2027", "2-Mar-27"], ["2027-03-03", *["2027-03-02"] * 2]),
        (DATE, ["2027-03-02 00:00:00", "3/21/2027 2:30 PM"], ["2027-03-02", "2027-03-21T14:30"]),
        (PRICE, ["1.000", "12,50", "1.234,50 €"], ["1000", "12.50", "1234.50"]),
        (PRICE, ["1.000", "12.5", "$1,250.00", "(3.10)"], ["1.000", "12.5", "1250.00", "-3.10"]),
        (PRICE, ["1 250,00", "0,125", "007", "n/a"], ["1250.00", "0.125", "007", "n/a"]),
        (PRICE, ["1e-05", "3,1025E+02"], ["0.00001", "310.25"]),
        ({"default": "9.90"}, ["1.000", "12,50"], ["1000", "12.50"]),
        ({"default": "9,90"}, ["1,250.50", "3"], ["1250,50", "3"]),
        ({"default": "2"}, ["1.000", "2,5"], ["1000", "2,5"]),
        ({"default": "1002"}, ["R12", "#1002", "+46 70 123", "555 123"], None),
        ({"default": "101"}, ["101,102", "103,104,105"], None),
        ({"default": "A1"}, ["1.000", "12,50", "02/03/2027", "1E+5"], None),
        ({}, [" padded\u00a0", "a\r\nb", '=""007""'], ["padded", "a\nb", "007"]),
    ],
)
def test_all_of_a_column_decides_what_each_value_means(tmp_path, code, texts, values):
    assert codes(tmp_path, texts, code) == (values or texts)


@pytest.mark.parametrize(
    ("code", "texts", "cause", "option", "value"),
    [
        (DATE, ["02/03/2027"], "2027-02-03 or 2027-03-02", {"date_order": "dmy"}, "2027-03-02"),
        (
            DATE,
            ["2/3/2027", "14/3/2027", "3/14/2027"],
            "line 2",
            {"date_order": "mdy"},
            "2027-02-03",
        ),
        (PRICE, ["1.000", "25"], "1.000 or 1000.*--decimal-mark", {"decimal_mark": ","}, "1000"),
        ({}, ["1.23457E+11"], "digits a spreadsheet has cut", {"keep": [2]}, "1.23457E+11"),
        ({}, ["#N/A"], "#N/A in line 2, column 'code'", {"keep": [2]}, "#N/A"),
    ],
)
def test_what_stays_unclear_stops_the_run(tmp_path, code, texts, cause, option, value):
    with pytest.raises(SessionError, match=cause):
        codes(tmp_path, texts, code)
    assert codes(tmp_path, texts, code, **option)[0] == value


def test_the_rest_of_the_file_decides_where_a_column_does_not(tmp_path):
    for content, code, value in [
        ("full_name;code;price\nAnn;1.000;12,50", PRICE, "1000"),
        ("full_name,code\nAnn,1.000", PRICE, "1.000"),
        ("full_name,code,sent\nAnn,02/03/2027,14/03/2027", DATE, "2027-03-02"),
    ]:
        assert read(tmp_path, content, code=code)[0]["code"] == value


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8"])
def test_the_encodings_that_excel_saves(tmp_path, encoding):
    for name in "Åsa", "Zoë O’Neil, 5 €", "é":
        content = f"full_name\tcode\r\n{name}\t1\r\n".encode(encoding)
        assert read(tmp_path, content)[0]["full_name"] == name


def test_a_named_encoding_is_the_only_one_tried(tmp_path):
    content = "full_name;code\nPaweł;1".encode("cp1250")
    assert read(tmp_path, content, encoding="cp1250")[0]["full_name"] == "Paweł"
    with pytest.raises(SessionError, match="cannot be read as utf-8"):
        read(tmp_path, content, encoding="utf-8")


def test_a_workbook_that_a_program_wrote(tmp_path):
    with xlsxwriter.Workbook(file := tmp_path / "rows.xlsx") as book:
        sheet, cents = book.add_worksheet(), book.add_format({"num_format": "0.00"})
        sheet.write_row(0, 0, ["full_name", "code", "other"])
        sheet.write_row(1, 0, ["Line\r\nbreak"])
        sheet.write_formula(1, 1, "=19.99*1.19", cents, 23.7881)
        sheet.write_formula(1, 2, "=1/0", None, "#DIV/0!")
        sheet.write_row(2, 0, ["Bo", "=6*7"])
    with pytest.raises(SessionError, match="never computed in line 3, column 'code'"):
        rows_of(file)
    assert rows_of(file, skip=[3]) == [{"full_name": "Line\nbreak", "code": "23.79"}]


def test_a_number_field_gets_an_amount_without_its_unit(tmp_path):
    rows = [["full_name", "code"], ["a", (1250.5, '#,##0.0" kg"')]]
    file = workbook(tmp_path / "rows.xlsx", Data=rows)
    for code, value in ({}, "1,250.5 kg"), (PRICE, "1250.5"), ({"default": "2,5"}, "1250,5"):
        assert rows_of(file, code=code)[0]["code"] == value


def test_a_parameter_with_no_column_never_takes_its_recorded_value(tmp_path):
    with pytest.raises(SessionError, match=r"no column code, but has 'Zip'.*--param code="):
        read(tmp_path, "full_name;Zip\nAnn;111 22", code={"default": "0155"})
    assert read(tmp_path, "full_name\nAnn", given=["code"]) == [{"full_name": "Ann"}]
    declared = {"code": {"default": "SE"}, "function": "add"}
    assert read(tmp_path, "full_name\nAnn", **declared) == [{"full_name": "Ann"}]
    with pytest.raises(SessionError, match="no column code, but has 'Land'"):
        read(tmp_path, "full_name;Land\nAnn;NO", **declared)
