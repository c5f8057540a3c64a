import datetime
import json
from collections import Counter
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import openpyxl
import pytest

from tabkernel import BrowserError
from tabkernel.errors import SessionError
from tabkernel.skills.batch.results import Results
from tabkernel.skills.batch.table import Table
from tabkernel.skills.folder import Parameter
from tabkernel.skills.parameters import converted
from tests.support.gateways import gateway
from tests.support.programs import running
from tests.support.servers import COMMAND, Shell, until

PEOPLE = [{"full_name": "Åsa Ek, Jr", "code": "007"}, {"full_name": 'Bo "B"', "code": "=1+1"}]
# A name with "hold" in it keeps its request waiting, and "bad" gets no thanks.
PAGE = """<label>Full name <input id=n></label><label>Password <input id=p type=password></label>
    <button onclick="fetch(`/signed?${new URLSearchParams({n: n.value, seen: document.cookie + localStorage.length})}${n.value.includes('hold') ? '&hold=1' : ''}`)
    .then(() => { document.cookie = localStorage.a = 'a=1'; s.textContent = n.value == 'bad' ? 'No' : 'Thank you' })">Send</button><p role=status id=s>"""


def read(tmp_path, content, **options):
    file = tmp_path / "rows.csv"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return rows_of(file, **options)


def rows_of(file, **options):
    table = Table(file, {"full_name": "full_name", "code": "code"}, **options)
    table.check_covers(["full_name"], ["code"])
    return [row.values for row in table]


@pytest.mark.parametrize(
    "content",
    [
        'full_name,code\n"Åsa Ek, Jr",007\n"Bo ""B""",=1+1',
        '\ufeff Full Name ;CODE\r\n\r\nÅsa Ek, Jr;007\r\n;\r\n"Bo ""B""";=1+1\r\n\r\n',
        'People, 2027\n\nnote\tcode\tfull-name\t\nx\t007\tÅsa Ek, Jr\t\n\t=1+1\tBo "B"\n',
        'sep=;\rfull name;code\rÅsa Ek, Jr;007\rfull name;code\rBo "B";=1+1\r',
        'code, full_name\n007, "Åsa Ek, Jr"\n=1+1, "Bo ""B"""\n',
    ],
)
def test_rows_as_people_save_them(tmp_path, content):
    assert read(tmp_path, content) == PEOPLE


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("full_name\nÅsa".encode("cp1252"), "not UTF-8"),
        ("full_name\nAnn".encode("utf-16"), "not UTF-8"),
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
        (formula, {}, "a formula with no value in B2"),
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
    for text in ("46418", "31.02.2027", "1/2/27"):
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


def test_results_of_format_1_open_after_a_crash_and_other_files_are_left_alone(tmp_path):
    file = tmp_path / "out.jsonl"
    whole = '{"format": 1, "row": 1, "status": "ok", "key": "a-1"}\n'
    file.write_text(whole + '{"format": 1, "row": 2, "sta')
    starts = (f'{{"format": 1, "key": "{key}", "status": "started"}}\n' for key in ("a-1", "b-1"))
    (tmp_path / "out.jsonl.started").write_text("".join(starts))
    results = Results(file)
    assert (results.statuses, results.cut_short, file.read_text()) == (
        {"a-1": "ok"},
        {"b-1"},
        whole,
    )
    with pytest.raises(SessionError, match="another replay"):
        Results(file)
    results.close()
    (tmp_path / "people.csv").write_text("name\nAnn")
    with pytest.raises(SessionError, match="something other"):
        Results(tmp_path / "people.csv")
    assert (tmp_path / "people.csv").read_text() == "name\nAnn"


@pytest.fixture(scope="module")
def shell(tmp_path_factory, _server):
    shell, url = Shell(tmp_path_factory.mktemp("home")), _server.add(PAGE)
    code = f"smart.navigate({url!r}); smart.fill('#n', 'Ann'); smart.fill('#p', 'recorded-pw'); smart.click('button'); smart.read('#s'); compile_recording(None, 'sign')"
    shell("exec", "-c", code, check=True)
    return shell


def replay_words(folder, names):
    rows = "".join(f"{name},pw-of-{number}\n" for number, name in enumerate(names))
    (folder / "people.csv").write_text(f"Full name,Password\n{rows}")
    return ["replay", "sign", "--rows", folder / "people.csv", "--out", folder / "out.jsonl"]


def statuses(folder):
    lines = map(json.loads, (folder / "out.jsonl").read_text().splitlines())
    return {line["params"]["full_name"]: line["status"] for line in lines}


def signed(site):
    paths = [path for _, path, _ in site.requests if path.startswith("/signed")]
    queries = [parse_qs(urlsplit(path).query) for path in paths]
    assert all(query["seen"] == ["0"] for query in queries), "A row saw another's storage."
    return Counter(query["n"][0] for query in queries)


def test_each_row_runs_once_in_a_clean_context_and_a_second_run_resumes(shell, site, tmp_path):
    names = ["007", "bad", "it's \\n", "Cy", "Cy"]
    done = shell(*replay_words(tmp_path, names), "--workers", "2")
    assert (done.returncode, "4 ok" in done.stdout, "Row 2 (line 3) failed" in done.stderr) == (
        1,
        True,
        True,
    )
    assert statuses(tmp_path) == dict.fromkeys(names, "ok") | {"bad": "failed"}
    assert "pw-of" not in (tmp_path / "out.jsonl").read_text()
    shell(*(words := replay_words(tmp_path, ["New", *names])))
    (tmp_path / "people.csv").write_text("Password\npw")
    assert "parameter full_name" in shell(*words).stderr
    assert signed(site) == Counter(["New", *names])


async def test_a_row_that_was_under_way_at_a_kill_is_reported_and_not_run_again(
    shell, site, tmp_path
):
    words = replay_words(tmp_path, ["Ann", "hold", "Cy"])
    with running([COMMAND, *words], env=shell.env):
        await until(lambda: signed(site)["hold"])
        assert statuses(tmp_path) == {"Ann": "ok"}
    done = shell(*words)
    assert "--retry unknown" in done.stderr
    assert statuses(tmp_path) == {"Ann": "ok", "hold": "unknown", "Cy": "ok"}
    assert signed(site) == Counter(["Ann", "hold", "Cy"])
    with running([COMMAND, *words, "--retry", "unknown"], env=shell.env) as again:
        await until(lambda: signed(site)["hold"] == 2)
        site.release()
        assert again.wait() == 0


async def test_when_a_gateway_is_killed_the_other_does_the_rest(shell, site, tmp_path):
    names = ["hold-1", "hold-2", "Cy", "Di", "Ed"]
    with (
        gateway("jupyter_server", tmp_path / "one") as one,
        gateway("kernel_gateway", tmp_path / "two") as two,
    ):
        words = [*replay_words(tmp_path, names), "--gateway", one.url, "--gateway", two.url]
        with running([COMMAND, *words], env=shell.env) as replay:
            await until(lambda: signed(site).total() == 2)
            one.process.kill()
            await until(lambda: statuses(tmp_path))
            site.release()
            assert replay.wait() == 1
    assert Counter(statuses(tmp_path).values()) == {"ok": 4, "unknown": 1}
    assert signed(site) == Counter(names)


def test_a_missing_secret_runs_no_row(shell, tmp_path):
    (tmp_path / "names.csv").write_text("Full name\nAnn\nBo")
    done = shell("replay", "sign", "--rows", tmp_path / "names.csv", "--secret", "password=NOPE")
    assert (done.stderr.count("no secret named NOPE"), done.stdout[:9]) == (1, "2 not run")
    assert done.returncode == 2
    assert shell("replay", "sign").stderr.count("Add --secret password=SECRET.") == 1


def test_a_dry_run_shows_the_reading_and_results_go_to_excel(shell, site, tmp_path):
    rows = [["Full name", "Password", "Note"], ["Ann", "pw-of-1"], ["bad", "pw-of-2"]]
    words = ["replay", "sign", "--rows", workbook(tmp_path / "in.xlsx", People=rows)]
    shown = shell(*words, "--dry-run")
    assert "2 rows, by sheet 'People'" in shown.stdout
    assert 'Line 2: {"full_name": "Ann", "password": "[withheld]"}' in shown.stdout
    assert (shown.returncode, signed(site)) == (0, {})
    assert shell(*words, "--out", tmp_path / "out.xlsx").returncode == 1
    header, *lines = openpyxl.load_workbook(tmp_path / "out.xlsx").active.values
    good, bad = (dict(zip(header, line, strict=True)) for line in lines)
    assert (good["status"], good["s"], good["url"].startswith(site.origin)) == (
        "ok",
        "Thank you",
        True,
    )
    assert (bad["status"], bad["step"], bad["page_message"]) == ("failed", 4, "No")
    assert Path(bad["screenshot"]).read_bytes().startswith(b"\x89PNG")
