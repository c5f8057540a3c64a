"""Runs the tests of page logic that needs no browser."""

import subprocess
from pathlib import Path

import pytest


@pytest.mark.parametrize(
    "file", sorted(Path(__file__).parent.glob("*.test.js")), ids=lambda f: f.stem
)
def test_in_node(file):
    done = subprocess.run(["node", file], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
