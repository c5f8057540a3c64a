import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

from tabkernel import settings
from tabkernel.environment import variable
from tabkernel.errors import SettingsError
from tabkernel_bridge.policy.rules import Policy
from tests.support.servers import COMMAND, Shell, environment


@pytest.fixture
def tabkernel(tmp_path):
    def run(*arguments, **options):
        env = environment(tmp_path / "home")
        return subprocess.run(
            [COMMAND, *arguments], env=env, cwd=tmp_path, capture_output=True, text=True, **options
        )

    return run


def test_exec_prints_output_and_saves_pictures(tabkernel, site):
    done = tabkernel(
        "exec",
        "-",
        input=f"smart.navigate({site.add('<p>Hé')!r}); print(smart.read()); smart.screenshot()",
    )
    text, image = done.stdout.splitlines()
    assert (done.returncode, text, done.stderr) == (0, "Hé", "")
    assert (
        Path(image.removeprefix("<image saved as ").rstrip(">")).read_bytes().startswith(b"\x89PNG")
    )


def test_exec_runs_a_file_as_windows_saves_it_and_imports_nothing_beside_it(tabkernel, tmp_path):
    (tmp_path / "cell.py").write_bytes("x = 'é'\r\nx * 2\r\n".encode("utf-8-sig"))
    (tmp_path / "json.py").write_text("raise SystemExit('imported')")
    assert tabkernel("exec", "cell.py").stdout == "éé\n"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["-c", "1 / 0"], "ZeroDivisionError"),
        (["-c", "while True: pass", "--timeout", "0.2s"], "limit of 200 ms"),
        (["missing.py"], "missing.py cannot be read"),
        (["-c", "smart.read()", "--browser", "/nowhere"], "browser_not_found"),
        (["-c", "1", "--memory-mb", "lots"], "TABKERNEL_MEMORY_MB"),
        (["-c", "1", "--policy", "missing.toml"], "missing.toml"),
    ],
)
def test_failure_exits_non_zero_with_the_cause(tabkernel, arguments, words):
    done = tabkernel("exec", *arguments)
    assert (done.returncode, done.stdout) == (1, "")
    assert words in done.stderr


def test_demo(tabkernel):
    done = tabkernel("demo")
    assert done.returncode == 0, done.stdout + done.stderr
    assert "element_not_found" in done.stdout
    assert "30 orders; the newest is ['1030', 'Desk lamp', '3', '2027-03-01']" in done.stdout


@pytest.fixture
def configured(tmp_path, monkeypatch):
    def load(text, **variables):
        (tmp_path / "config.toml").write_text(text, encoding="utf-8-sig")
        for name, value in ({"home": tmp_path} | variables).items():
            monkeypatch.setenv(variable(name), str(value))
        return settings.load()

    return load


def test_settings_and_a_policy_of_format_1_open_whole(configured, tmp_path):
    stored = Path(__file__).with_name("settings-format-1")
    shutil.copy(stored / "policy.toml", tmp_path)
    text = (stored / "config.toml").read_text()
    loaded, defaults = configured(text), configured("")
    keys = tomllib.loads(text).keys() - {"version"}
    assert [key for key in keys if getattr(loaded, key) == getattr(defaults, key)] == []
    policy = Policy.load(loaded.policy).model_dump(mode="json")
    assert policy == tomllib.loads(loaded.policy.read_text())


def test_a_variable_outranks_the_file(configured, tmp_path):
    loaded = configured(
        "version = '1'\nHeadless = false\nmemory-mb = 300\nworkspace = 'files'\nbrowser_args = ['--a']",
        headless="yes",
        browser_args="--b '--c=d e'",
    )
    assert (loaded.headless, loaded.memory_mb, loaded.workspace, loaded.browser_args) == (
        True,
        300,
        tmp_path / "files",
        ("--b", "--c=d e"),
    )


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("headles = true", "no key headles"),
        ("version = 2", "newer"),
        ("version = 'one'", "Write version = 1"),
        ("= 1", "cannot be read"),
        ("memory_mb = 1", "128 or more"),
        ("workspace = '.'", "config.toml, which cells must not"),
        ("workspace = '/'", "folder of its own"),
    ],
)
def test_a_faulty_setting_is_named(configured, text, words):
    with pytest.raises(SettingsError, match=words):
        configured(text)


def test_common_slips_are_explained(tmp_path):
    shell = Shell(tmp_path)
    assert "name has to come first" in shell.answer("run", "goto", "http://127.0.0.1/")["message"]
    assert not (tmp_path / "running").exists()
    missing = shell("exec", "-c", "open('a.csv')").stderr
    assert (str(tmp_path / "workspace") in missing, "-s NAME" in missing) == (True, True)
    assert "no shell or magics" in shell("exec", "-c", "%pip install pandas").stderr
