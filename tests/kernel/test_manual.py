"""The tutorials, and the examples and links of the README and the manual."""

import contextlib
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import get_args

import nbclient
import nbformat
import pytest
import yaml

from tabkernel.demo.shop import Shop
from tabkernel_bridge.core.errors import ErrorCode
from tests.support.programs import free_port, listening
from tests.support.servers import COMMAND, Shell

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
# What each tutorial must have shown by its end.
TUTORIALS = {
    "1-fail-and-fix": "Desk lamp - Order 1030 was placed.",
    "2-paginate-to-csv": "29 orders are in",
    "3-compare-two-sites": "has more faults",
    "4-record-and-replay": "Order 1032 was placed.",
    "5-from-a-login-to-a-chart": "image/png",
}
# The newest order after each walk-through: nothing was left out, and nothing was ordered twice.
WALK_THROUGHS = {
    "tutorial-agent.md": [1030, "Desk lamp", "3", "2027-03-01"],
    "tutorial-skill.md": [1032, "Whiteboard", "1", "2027-03-03"],
    "tutorial-playwright.md": [1032, "Whiteboard", "1", "2027-03-03"],
    "tutorial-pandas.md": [1029, "Notebook", 5, "2027-01-29"],
}
# Defines a command, so it is neither a cell nor a program.
SAMPLE_COMMAND = """
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.registry import command, commands
{}
assert "title" in commands("smart")
"""


def blocks(page, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```", page.read_text(), re.S | re.M)
    return [(language, code) for language, code in found if language in languages]


def command_for(language, code):
    if language == "sh":
        return ["bash", "-ec", code]
    if code.startswith("@command"):
        return [sys.executable, "-c", SAMPLE_COMMAND.format(code)]
    return [*([sys.executable] if "from tabkernel" in code else [COMMAND, "exec"]), "-c", code]


@pytest.mark.parametrize(
    "page", [p for p in PAGES if blocks(p, "sh", "python")], ids=lambda p: p.name
)
def test_the_examples_run(page, tmp_path):
    with contextlib.ExitStack() as stack:
        shop, port = stack.enter_context(Shop()), free_port()
        shell = stack.enter_context(
            Shell(tmp_path / "home", secret_shop="lamp-light", token="t" * 32)
        )
        env = shell.env | {
            "PATH": f"{Path(COMMAND).parent}:{os.environ['PATH']}",
            "no_proxy": "127.0.0.1",
        }
        printed = ""
        for language, code in blocks(page, "sh", "python"):
            if ":3001" in code:
                stack.enter_context(
                    listening([COMMAND, "serve", "--port", str(port)], port, env=env)
                )
            code = code.replace("https://shop.example", shop.url).replace(":3001", f":{port}")
            done = subprocess.run(
                command_for(language, code), env=env, cwd=tmp_path, capture_output=True, text=True
            )
            assert done.returncode == 0, f"{code}\n{done.stdout}\n{done.stderr}"
            printed += done.stdout + done.stderr
    if page.name in WALK_THROUGHS:
        assert shop.orders[0] == WALK_THROUGHS[page.name]
        for _, shown in blocks(page, "text"):
            for line in shown.splitlines():
                assert line in printed, printed


def test_the_sample_files_can_be_read(tmp_path):
    (_, writes), (_, policy) = blocks(ROOT / "docs/security.md", "toml")
    (tmp_path / "policy.toml").write_text(policy + writes)
    done = Shell(tmp_path, policy=tmp_path / "policy.toml")("exec", "-c", "smart.evaluate('1')")
    assert "policy_denied" in done.stderr
    ((_, manifests),) = blocks(ROOT / "docs/gateways.md", "yaml")
    assert [each["kind"] for each in yaml.safe_load_all(manifests)] == ["StatefulSet", "Service"]


def test_links_lead_somewhere():
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / path if path else page
            assert target.exists(), (page.name, path)
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                anchors = [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]
                assert anchor in anchors, (page.name, anchor)


def test_the_readme_lists_every_page():
    readme = PAGES[0].read_text()
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in readme] == []


def test_troubleshooting_explains_every_error_code():
    page = (ROOT / "docs/troubleshooting.md").read_text()
    assert [code for code in get_args(ErrorCode) if f"`{code}" not in page] == []


@pytest.mark.parametrize("file", sorted(ROOT.glob("notebooks/*.ipynb")), ids=lambda file: file.stem)
def test_a_tutorial_runs_from_any_folder(file, tmp_path):
    notebook = nbformat.read(file, as_version=4)
    settings = {"packages": "pandas,matplotlib"} if "chart" in file.stem else {}
    env = Shell(tmp_path / "home", **settings).env
    nbclient.NotebookClient(notebook).execute(env=env, cwd=tmp_path)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for cell in cells:
        failed = any(output.output_type == "error" for output in cell.outputs)
        assert failed == ("raises-exception" in cell.metadata.get("tags", []))
    assert TUTORIALS[file.stem] in str([cell.outputs for cell in cells])
