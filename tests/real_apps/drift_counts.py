"""Prints the counts of the last `make test-drift`, and fails if too few harmless changes passed."""

import json
import sys
from collections import Counter

from tests.real_apps import drift
from tests.real_apps.packages import STORE

VERDICTS = ("right", "stopped", "saved, but failed", "wrong data", "false success")
GROUPS = {drift.UNCHANGED: "none", "another release": "another release"}
GROUPS |= dict.fromkeys(drift.HARMLESS, "harmless") | dict.fromkeys(drift.HARMFUL, "harmful")
LEAST_HEALED = 0.85

runs = [run for file in (STORE / "drift").glob("*.json") for run in json.loads(file.read_text())]
counts = Counter(
    (
        GROUPS[run["change"]],
        "Playwright" if run["tool"] == "Playwright" else "Skills",
        run["verdict"],
    )
    for run in runs
)
print(f"| Change | | Runs | {' | '.join(VERDICTS)} |")
for group in ("none", "harmless", "harmful", "another release"):
    for tool in ("Skills", "Playwright"):
        row = [counts[group, tool, each] for each in VERDICTS]
        print(f"| {group} | {tool} | {sum(row)} | {' | '.join(map(str, row))} |")
harmless = [counts["harmless", "Skills", each] for each in VERDICTS]
if harmless[0] < LEAST_HEALED * sum(harmless):
    sys.exit(f"Fewer than {LEAST_HEALED:.0%} of the harmless changes passed.")
