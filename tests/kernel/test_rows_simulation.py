"""A batch under bad answers, kills and edits of its file, judged by the site's own count.

TEST_ROWS and FAULT_SEED choose its length and its luck. `make test-rows` runs 1,000 rows.
"""

import datetime
import json
import os
import random
import subprocess
import time
from collections import Counter
from decimal import Decimal

import pytest

from tests.support.ledger import PASSWORD, SKILLS, Ledger
from tests.support.programs import running
from tests.support.servers import COMMAND, Shell

ROWS, SEED = int(os.getenv("TEST_ROWS", "30")), int(os.getenv("FAULT_SEED", "1"))
IS_LONG = ROWS > 100
FAULTS = [
    "slow",
    "refused",
    "turned down",
    "saved, 500",
    "saved, 504",
    "503",
    "saved, lost",
    "lost",
]
FAULTS += ["saved late"] * IS_LONG


class Sheet:
    """A file that someone sorts, adds to, corrects and saves from Excel between runs."""

    def __init__(self, path, luck):
        self.path, self._luck, self.rows, self._is_resaved = path, luck, {}, False
        self.add(ROWS * 4 // 5)

    def add(self, count):
        for number in range(len(self.rows), min(len(self.rows) + count, ROWS)):
            day = datetime.date(2027, 1, 1) + datetime.timedelta(self._luck.randrange(365))
            self.rows[f"pay-{number}"] = Decimal(self._luck.randrange(1, 9000) * 10) / 100, day

    def edit(self, failed):
        self.add(ROWS // 10)
        for ref in failed[:3]:
            self.rows[ref] = self.rows[ref][0] + 1, self.rows[ref][1]
        self.rows = dict(self._luck.sample([*self.rows.items()], len(self.rows)))
        self._is_resaved = not self._is_resaved

    def save(self):
        lines = [
            f"{ref},{amount.normalize():f},{day.month}/{day.day}/{day.year}"
            if self._is_resaved
            else f"{ref},{amount:.2f},{day}"
            for ref, (amount, day) in self.rows.items()
        ]
        self.path.write_text("\n".join(["Ref,Amount,Due", *lines]))


def latest(path):
    lines = path.read_text().split("\n")[:-1] if path.exists() else []
    return {each["params"]["ref"]: each["status"] for each in map(json.loads, lines)}


def surely_failed(path):
    """Not one that a killed run was trying again."""
    started = map(json.loads, path.with_suffix(".jsonl.started").read_text().split("\n")[:-1])
    ends = Counter(
        each["params"]["ref"] for each in map(json.loads, path.read_text().split("\n")[:-1])
    )
    starts = Counter(each["params"]["ref"] for each in started if each["status"] == "started")
    return [
        ref
        for ref, status in latest(path).items()
        if status == "failed" and starts[ref] == ends[ref]
    ]


@pytest.mark.timeout(180 + 4 * ROWS)
@pytest.mark.parametrize("skill", ["pay", "pay-once"] if IS_LONG else ["pay"])
@pytest.mark.long
def test_no_row_arrives_twice_and_every_status_is_true(skill, tmp_path):
    luck = random.Random(SEED)
    sheet, results = Sheet(tmp_path / "rows.csv", luck), tmp_path / "rows.results.jsonl"
    words = ["replay", skill, "--rows", sheet.path, "--login", "log-in", "--workers", "3"]
    words += ["--retry", "failed"]
    with Ledger() as ledger, Shell(tmp_path / "home", secret_ledger=PASSWORD) as shell:

        def fate(ref):
            own = random.Random(f"{SEED} {ref} {ledger.arrived[ref]}")
            if own.random() < 0.01:
                ledger.token = ref  # Every login ends.
            return own.choice(FAULTS) if own.random() < (0.15 if IS_LONG else 0.4) else "ok"

        shell("exec", "-c", f"URL = {ledger.origin!r}\n{SKILLS}", check=True)
        ledger.reset()
        ledger.fate, ledger.slow_seconds = fate, 8 if IS_LONG else 1
        kills = 2 + 10 * IS_LONG
        for _ in range(kills):
            sheet.save()
            goal = ledger.arrived.total() + luck.randint(1, ROWS * 3 // 2 // (kills + 1))
            with running([COMMAND, *words], env=shell.env) as replay:
                while replay.poll() is None and ledger.arrived.total() < goal:
                    time.sleep(0.01)
                time.sleep(luck.random() * 0.3)
                assert replay.poll() != 2
            sheet.edit(surely_failed(results))
        sheet.add(ROWS)
        sheet.save()
        while True:
            done = subprocess.run([COMMAND, *words], env=shell.env, capture_output=True, text=True)
            assert done.returncode != 2, done.stderr
            if "not run" not in done.stdout:
                break

    statuses, saved = latest(results), ledger.saved_refs
    print(
        skill,
        Counter(statuses.values()),
        f"{ledger.arrived.total()} arrived, {saved.total()} saved",
    )
    assert statuses.keys() == sheet.rows.keys()
    assert [ref for ref in saved if saved[ref] > 1] == []
    assert [ref for ref in statuses if statuses[ref] == "ok" and not saved[ref]] == []
    assert [ref for ref in statuses if statuses[ref] == "failed" and saved[ref]] == []
    assert ("unknown" in statuses.values()) == (skill == "pay")
    for each in ledger.saved:
        values = Decimal(each["amount"]), datetime.date.fromisoformat(each["due"])
        assert values == sheet.rows[each["ref"]]
