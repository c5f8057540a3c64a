import subprocess
import sys
from pathlib import Path

import pytest

from tabkernel_sandbox.language.modules import IMPORTABLE

_TEXT = Path(__file__).with_name("programs.txt").read_text(encoding="utf-8")
PROGRAMS = dict(part.split("\n", 1) for part in _TEXT.split("### ")[1:])
if sys.version_info >= (3, 12):
    PROGRAMS["type parameters"] = (
        "type Pair[T] = tuple[T, T]\nclass Box[T]:\n    def get[U](self, x: U) -> U: return x\nprint(Box[int]().get(1), Pair)"
    )


@pytest.mark.parametrize("program", PROGRAMS.values(), ids=PROGRAMS)
async def test_prints_what_cpython_prints(cells, tmp_path, program):
    (plain := tmp_path / "plain").mkdir()
    expected = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", program],
        cwd=plain,
        capture_output=True,
        encoding="utf-8",
        check=True,
    )
    await cells.value(program)
    assert cells.host.printed == expected.stdout != ""


async def test_every_offered_module_imports_behind_the_wall(cells):
    for module in sorted(IMPORTABLE):
        assert await cells.value(f"import {module} as m; m") == f"<module {module!r}>"


@pytest.mark.parametrize(
    ("code", "value"),
    [
        ("x = 2\nx * 3", "6"),
        ("x = 2", None),
        ("'text stays as it is'", "text stays as it is"),
        ("    x = 1\n    x + 1", "2"),
        (
            "for n in range(9):\n    try:\n        if n == 3: return n\n    except BaseException: pass\n-1",
            "3",
        ),
        ("await smart.echo(1)", "[1]"),
        ("if await smart.echo(): return await sleep(0) or 'awaited'", "awaited"),
        (
            "import asyncio\nawait asyncio.gather(smart.echo(1), asyncio.sleep(0, 'b'))",
            "['[1]', 'b']",
        ),
        (
            "import asyncio\nasyncio.run(asyncio.gather(smart.echo(1), smart.echo(2)))",
            "['[1]', '[2]']",
        ),
        (
            "import asyncio\nasync def f(): return await smart.echo(1)\nawait asyncio.sleep(0)\nasyncio.run(f())",
            "[1]",
        ),
        ("async def main(): return smart.echo(2)\nmain()", "[2]"),
        (
            "import datetime, pathlib\nsmart.echo(datetime.date(2026, 1, 2), pathlib.Path('a'), (1,))",
            "['2026-01-02', 'a', [1]]",
        ),
        ("smart.echo(secret('PW'), {'name': 'PW'})", "[Secret(name='PW'), {'name': 'PW'}]"),
        (
            "try: smart.fail()\nexcept BrowserError as e: print(e); r = e.code, e.suggestion, e.details\nr",
            "('timeout', 'Wait longer.', {'waited': 5})",
        ),
        ("hasattr(smart, 'react'), TIMEOUTS['browser_click']", "(False, 5000)"),
    ],
)
async def test_the_value_of_a_cell(cells, code, value):
    assert await cells.value(code) == value


async def test_a_cell_that_returns_still_defines_variables(cells):
    await cells.value(
        "import json\nn: int = 2\ndef f(): return [n for _ in range(n)]\nclass C: pass\nreturn"
    )
    assert await cells.value("n = 3\njson.dumps(f()), C") == "('[3, 3, 3]', <class '__main__.C'>)"


async def test_both_forms_of_send_are_the_same_call(cells):
    await cells.value(
        "bridge.send({'type': 'echo', 'a': 1}, 900); bridge.send('echo', a=1, timeout=900)"
    )
    first, second = (each.model_dump(exclude={"origin"}) for each in cells.host.requests)
    assert first == second


async def test_reminders(cells):
    await cells.value("1")  # It may bring a note about this system's sandbox.
    await cells.value("sleep(2); smart = 1")
    assert ["milliseconds" in cells.host.notes[0], "del smart" in cells.host.notes[1]] == [
        True,
        True,
    ]
    assert await cells.value("del smart; smart") == "<smart>"
    assert cells.host.notes == []


@pytest.mark.parametrize(
    ("code", "words"),
    [
        ("import requests", "replay_request"),
        ("from urllib.request import urlopen", "replay_request"),
        ("import os", "pathlib"),
        ("eval('1')", "json.loads"),
        ("open('/etc/hostname')", "workspace"),
        ("().__class__.__subclasses__()", "public attributes"),
        ("json.dumps(1)", "import json"),
        ("{'url': 1}.url", "['url']"),
        ("smart.waitFor", "Not waitFor."),
        ("f'{secret(\"PW\")}!'", "smart.fill"),
        ("1 +", "invalid syntax"),
    ],
)
async def test_a_refusal_gives_the_line_and_the_alternative(cells, code, words):
    failure = await cells.failure(f"x = 1\n{code}")
    assert words in failure.message
    assert failure.traceback == [f"  cell 1, line 2\n    {code}"]


async def test_a_traceback_has_only_the_lines_of_cells(cells):
    await cells.value("import json\ndef parse(text):\n    return json.loads(text)")
    assert (await cells.failure("parse('{')")).traceback == [
        "  cell 2, line 1\n    parse('{')",
        "  cell 1, line 3, in parse\n    return json.loads(text)",
    ]
