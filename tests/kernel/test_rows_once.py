"""Each row is sent once, and its status is true, by the count of the site itself."""

import asyncio
import json
import shutil
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest

from tests.support.ledger import PASSWORD, SKILLS, Ledger
from tests.support.programs import running
from tests.support.servers import COMMAND, Shell, until

BY_SCRIPT = """
def by_evaluate(ref, amount, due):
    smart.navigate(URL)
    smart.evaluate("ref => { fetch('/save', {method: 'POST', body: JSON.stringify({ref})}) }", ref)

def by_request(ref, amount, due):
    smart.navigate(URL)
    bridge.send("replay_request", url="/save", method="POST", body={"ref": ref})

def with_login(ref, amount, due):
    log_in()
    pay(ref, amount, due)

def receipt(ref, amount, due):
    smart.navigate(f"{URL}/payments?ref={ref}")
    return bridge.send("print_to_pdf", path=due or None)["path"]

for each in by_evaluate, by_request:
    each("example", "9.90", "2027-01-01")
    compile_recording(each, f"pay-{each.__name__.replace('_', '-')}")
receipt("example", "9.90", "")
compile_recording(receipt, "receipt")
bridge.send("delete_cookies", name="session")
with_login("example", "9.90", "2027-01-01")
compile_recording(with_login, "with-login")
"""
# As the command, with a shorter wait for a save that comes late.
IMPATIENT = """import tabkernel.skills.batch.runner as runner, tabkernel.cli
runner._SECONDS_FOR_A_LATE_SAVE = 4
raise SystemExit(tabkernel.cli.main())"""


@pytest.fixture(scope="module")
def recorded(tmp_path_factory):
    home = tmp_path_factory.mktemp("home")
    with Ledger() as ledger, Shell(home, secret_ledger=PASSWORD) as shell:
        ways = [
            f'pay("example", "9.90", "2027-01-01", "{way}"); compile_recording(pay, "pay-by-{way}")'
            for way in ("get", "link", "optimistic", "worker", "blank")
        ]
        cells = [f"URL = {ledger.origin!r}\n{SKILLS}", *ways, BY_SCRIPT]
        for cell in cells:
            done = shell("exec", "-s", "author", "-c", cell)
            assert done.returncode == 0, done.stdout + done.stderr
        shell("session", "end", "author")
        yield ledger, shell


class Job:
    def __init__(self, ledger, shell, folder):
        self.ledger, self.shell, self.file = ledger, shell, folder / "rows.csv"
        self.results = folder / "rows.results.jsonl"

    def write(self, *rows):
        lines = [each if ";" in each else f"{each};12.50;2027-03-21" for each in rows]
        self.file.write_text("\n".join(["Ref;Amount;Due", *lines]))

    def run(self, skill, *flags, login=True):
        words = ["replay", skill, "--rows", self.file, *["--login", "log-in"] * login, *flags]
        command = [sys.executable, "-c", IMPATIENT, *words]
        return subprocess.run(command, env=self.shell.env, capture_output=True, encoding="utf-8")

    def lines(self):
        lines = map(json.loads, self.results.read_text().splitlines())
        return {each["params"]["ref"]: each for each in lines}

    def statuses(self):
        return {ref: each["status"] for ref, each in self.lines().items()}

    def fated(self, fates):
        """Each row's reference names its fate. A good row keeps the batch from stopping."""
        self.ledger.fate = lambda ref: ref if ref in fates else "ok"
        self.write(*(ref for n, fate in enumerate(fates) for ref in (fate, f"good-{n}")))
        return fates | {f"good-{n}": "ok" for n in range(len(fates))}


@pytest.fixture
def job(recorded, tmp_path):
    recorded[0].reset()
    return Job(*recorded, tmp_path)


def test_failed_means_that_the_site_does_not_have_it(job):
    job.ledger.slow_seconds = 8
    expected = job.fated(
        {"slow": "ok", "refused": "failed", "turned down": "failed"}
        | dict.fromkeys(["odd page", "saved, 504", "saved, then warned", "saved, lost"], "unknown")
    )
    done = job.run("pay", "--workers", "2")
    assert (job.statuses(), job.ledger.arrived) == (expected, Counter([*expected])), done.stderr
    assert job.lines()["turned down"]["page_message"] == "Amount is invalid"
    again = job.run("pay", "--retry", "failed")
    assert job.ledger.arrived == Counter([*expected, "refused", "turned down"])
    assert again.stdout.startswith("2 run now (2 failed), 12 skipped (8 ok, 4 unknown). See")


@pytest.mark.parametrize("way", ["get", "blank", "worker", "optimistic", "evaluate", "request"])
def test_a_row_that_sent_anything_is_not_repeated(job, way):
    expected = job.fated({"saved, 500": "unknown", "refused": "failed"})
    flags = [] if way in ("evaluate", "request") else ["--param", f"way={way}"]
    done = job.run(f"pay-by-{way}", *flags)
    assert (job.statuses(), job.ledger.arrived) == (expected, Counter([*expected])), done.stderr
    assert job.lines()["saved, 500"]["submitted"] is True


def test_a_row_that_saves_by_a_plain_get_is_not_repeated_either(job):
    expected = job.fated({"saved, 500": "unknown", "odd page": "failed"})
    job.run("pay-by-link", "--param", "way=link")
    assert (job.statuses(), job.ledger.arrived) == (expected, Counter([*expected]))


def test_a_login_that_has_ended_is_renewed(job):
    def fate(ref):
        job.ledger.token = ref
        return "ok"

    job.ledger.fate = fate
    job.write("a-1", "a-2")
    assert (job.run("pay").returncode, job.ledger.arrived) == (0, {"a-1": 1, "a-2": 1})


def test_done_settles_unknown_rows_and_makes_a_rerun_safe(job):
    job.ledger.slow_seconds = 3
    expected = job.fated(
        {"saved, 500": "ok", "saved late": "ok", "lost": "failed", "saved, reset": "unknown"}
    )
    done = job.run("pay-once")
    assert job.statuses() == expected, done.stderr
    assert "sent it again" in done.stderr or "no answer" in done.stderr
    before = job.ledger.arrived.copy()
    assert {ref for ref in before if before[ref] > 1} <= {"saved, reset"}
    job.ledger.fate = lambda ref: "ok"
    job.results.unlink()
    done = job.run("pay-once")
    assert done.stdout.startswith("1 run now (1 ok), 0 skipped, 7 found on the site already")
    assert job.ledger.arrived - before == {"lost": 1}


def test_done_is_not_asked_about_rows_that_it_cannot_tell_apart(job):
    job.write("a-1;100;2027-03-21", "a-1;250;2027-03-21")
    assert (job.run("pay-once").returncode, job.ledger.arrived) == (0, {"a-1": 2})


def test_done_is_not_believed_on_a_login_page(job):
    job.write("a-1")
    done = job.run("pay-once", login=False)
    assert "done could not tell" in done.stderr and "asks for a password" in done.stderr


def test_a_row_is_known_by_what_its_values_mean(job):
    job.ledger.fate = lambda ref: "refused" if ref == "bad" else "ok"
    job.write("0042;12.50;2027-03-21", "bad;1;2027-03-02", "c-3;7.00;2027-03-04")
    job.run("pay")
    job.write("c-3;7;3/4/2027", "42;12.5;3/21/2027", "mended;1;3/2/2027")
    assert "ref was 0042 and is now 42" in job.run("pay").stderr
    job.write("c-3;7;3/4/2027", "0042;12.5;3/21/2027", "mended;1;3/2/2027")
    assert job.run("pay").stdout.startswith("1 run now (1 ok), 2 skipped (2 ok).")
    assert job.ledger.arrived == Counter(["0042", "bad", "c-3", "mended"])
    assert job.ledger.saved[-1] == {"ref": "mended", "amount": "1", "due": "2027-03-02"}


def test_a_file_whose_rows_have_been_replaced_asks_what_is_meant(job):
    def night(price, *flags):
        job.write(f"lamp;{price};2027-03-21")
        return job.run("pay", *flags)

    night(10)
    asked = night(12)
    assert (asked.returncode, "--resume" in asked.stderr) == (2, True)
    night(12, "--resume")
    assert night(10).returncode == 2
    assert "earlier results are kept as" in night(10, "--new-run").stderr
    assert [each["amount"] for each in job.ledger.saved] == ["10", "12", "10"]
    assert "are from pay." in job.run("pay-once").stderr


@pytest.mark.parametrize(("skill", "login"), [("pay", True), ("with-login", False)])
def test_an_outdated_password_is_tried_once(job, skill, login):
    job.ledger.password = "a newer one"
    job.write("a-1", "a-2", "a-3")
    done = job.run(skill, "--workers", "2", login=login)
    assert (job.ledger.logins, done.returncode, job.statuses()) == ([PASSWORD], 2, {}), done.stderr
    assert done.stdout.startswith("0 run now, 0 skipped, 3 not run")
    job.ledger.password = PASSWORD
    assert job.run(skill, login=login).returncode == 0


def test_a_login_is_retried_after_a_passing_error_and_an_outage_stops_the_batch(job):
    def fate(_):
        job.ledger.is_down = True
        return "ok"

    job.ledger.failing_logins, job.ledger.fate = 1, fate
    job.write(*(f"a-{n}" for n in range(9)))
    done = job.run("pay")
    assert done.stdout.startswith("4 run now (1 ok, 3 failed), 0 skipped, 5 not run"), done.stderr


def test_each_row_has_a_file_of_its_own_or_is_told(job):
    job.write(*(f"a-{n};1;" for n in range(6)))
    job.run("receipt", "--workers", "3")
    paths = {each["result"]["result"] for each in job.lines().values()}
    assert len(paths) == 6 and all(Path(each).read_bytes()[:4] == b"%PDF" for each in paths)
    job.write("b-1;1;same.pdf", "b-2;1;same.pdf")
    assert "Rows 1 and 2 both wrote" in job.run("receipt", "--new-run").stderr


def test_results_of_format_1_resume(job):
    """That release read 23.7881, called a 504 failed, and was killed in the fourth row."""
    stored = Path(__file__).with_name("results-format-1")
    shutil.copytree(stored, job.file.parent, dirs_exist_ok=True)
    job.file = job.file.with_suffix(".xlsx")
    done = job.run("pay", "--retry", "failed")
    assert done.stdout.startswith("2 run now (2 ok), 3 skipped (1 ok, 2 unknown)"), done.stderr
    assert job.ledger.arrived == Counter(["refused", "last"])


def test_results_of_format_2_resume(job):
    """That run had a 422 and a 504, and was killed in the fourth row."""
    stored = Path(__file__).with_name("results-format-2")
    shutil.copytree(stored, job.file.parent, dirs_exist_ok=True)
    done = job.run("pay", "--retry", "failed")
    assert done.stdout.startswith("1 run now (1 ok), 3 skipped (1 ok, 2 unknown)"), done.stderr
    assert job.ledger.arrived == Counter(["refused"])


async def test_two_sessions_take_turns_at_one_path(job, site):
    holding = f"open('turn.txt', 'w').write('first'); smart.navigate({site.origin + '/hold'!r})"
    waiting = "open('began.txt', 'w'); print(open('turn.txt', 'r+').read())"
    workspace = job.shell.home / "workspace"
    with running([COMMAND, "exec", "-c", holding], env=job.shell.env):
        await until(lambda: "/hold" in site.visits)
        command = [COMMAND, "exec", "-c", waiting]
        with subprocess.Popen(command, env=job.shell.env, stdout=-1, stderr=-2) as second:
            await until((workspace / "began.txt").exists)
            await asyncio.sleep(0.5)
            assert second.poll() is None
            site.release()
            assert b"Another session was writing" in second.communicate()[0]
