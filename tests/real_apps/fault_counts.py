"""Prints the counts of the last `make test-faults`, and fails if it warned needlessly too often."""

import json
import sys
from collections import Counter

from tests.real_apps.packages import STORE

VERDICTS = ("right", "said so", "silently wrong", "false alarm")
MOST_NEEDLESS = 1 / 20

runs = [run for file in (STORE / "faults").glob("*.json") for run in json.loads(file.read_text())]
counts = Counter((run["condition"], run["verdict"]) for run in runs)
counts += Counter(("all", run["verdict"]) for run in runs)
print(f"| Condition | Runs | {' | '.join(VERDICTS)} |")
for condition in ("none", "delay", "drop", "error", "logout", "de", "ja", "ar", "all"):
    row = [counts[condition, each] for each in VERDICTS]
    print(f"| {condition} | {sum(row)} | {' | '.join(map(str, row))} |")
calm = sum(counts["none", each] for each in VERDICTS)
if counts["none", "false alarm"] > calm * MOST_NEEDLESS:
    sys.exit("With no fault, more than one task in twenty had a needless warning.")
