import json
from collections import Counter
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import openpyxl
import pytest

from tabkernel.errors import SessionError
from tabkernel.skills.batch.results import Results
from tests.support.gateways import gateway
from tests.support.programs import running
from tests.support.servers import COMMAND, Shell, until
from tests.support.sheets import workbook

# A name with "hold" in it keeps its request waiting, and "bad" gets no thanks.
PAGE = """<label>Full name <input id=n></label><label>Password <input id=p type=password></label>
    <button onclick="fetch(`/signed?${new URLSearchParams({n: n.value, seen: document.cookie + localStorage.length})}${n.value.includes('hold') ? '&hold=1' : ''}`)
    .then(() => { document.cookie = localStorage.a = 'a=1'; s.textContent = n.value == 'bad' ? 'No' : 'Thank you' })">Send</button><p role=status id=s>"""


def test_results_of_format_1_open_after_a_crash_and_other_files_are_left_alone(tmp_path):
    file = tmp_path / "out.jsonl"
    whole = '{"format": 1, "row": 1, "status": "ok", "key": "a-1"}\n'
    file.write_text(whole + '{"format": 1, "row": 2, "sta')
    starts = (f'{{"format": 1, "key": "{key}", "status": "started"}}\n' for key in ("a-1", "b-1"))
    (tmp_path / "out.jsonl.started").write_text("".join(starts))
    results = Results(file)
    known = {key: (each.status, each.is_cut_short) for key, each in results.entries.items()}
    assert (known, file.read_text()) == ({"a-1": ("ok", False), "b-1": (None, True)}, whole)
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
    assert "no column full_name" in shell(*words).stderr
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


@pytest.mark.long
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
    assert (done.stderr.count("no secret named NOPE"), done.stdout[:31]) == (
        1,
        "0 run now, 0 skipped, 2 not run",
    )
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
