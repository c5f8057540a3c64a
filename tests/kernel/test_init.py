import json
import os
import plistlib
import subprocess
import sys
from pathlib import Path

import pytest
import skills_ref
from hypothesis import given
from hypothesis import strategies as st

from tabkernel.cli.doctor import to_confine
from tabkernel.installer import json_edit, service
from tabkernel.installer.catalogue import Launch, clients
from tabkernel.installer.changes import ConfigFile
from tests.support.http import server
from tests.support.person import persons_browser
from tests.support.servers import COMMAND, Shell

THEIRS = {
    ".config/zed/settings.json": '\ufeff// Zed\r\n{ // mine\r\n\t"url": "http://a//b", /* c */\r\n\t"context_servers": {\r\n\t\t// why\r\n\t\t"other": {"args": ["é",],},\r\n\t},\r\n}',
    ".cursor/mcp.json": '{"mcpServers":{"other":{}}}',
    ".config/Code/User/mcp.json": "// nothing yet",
    ".claude.json": '{\n    "projects": {"mcpServers": {}},\n    "mcpServers": null\n}\n',
    ".gemini/settings.json": "",
    ".config/opencode/opencode.jsonc": '{\n  "mcp": {}\n}\n',
    ".codex/config.toml": '# mine\r\nmodel = "x" # best\r\n\r\n[mcp_servers.other]\r\ncommand = "o"\r\n\r\n# profiles\r\n[profiles.a]\r\nb = 1\r\n',
    ".config/goose/config.yaml": "# mine\nextensions: # all\n    # why\n    other:\n        args: [a,   b]\n# end\nGOOSE_MODEL: 'x'",
}


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """With a home folder of its own, and no client on its PATH."""
    for name in [*os.environ]:
        if name.endswith(("_HOME", "_CONFIG_DIR")) or name in ("CLINE_DIR", "APPDATA"):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(tmp_path / "user"))
    (tmp_path / "user").mkdir()
    with Shell(tmp_path / "state") as opened:
        opened.user, opened.path = tmp_path / "user", opened.env["PATH"]
        opened.env["PATH"] = str(tmp_path / "bin")
        yield opened


def save(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text if isinstance(text, bytes) else text.encode())


def contents(folder):
    return {
        str(f.relative_to(folder)): f.read_bytes().decode()
        for f in folder.rglob("*")
        if f.is_file()
    }


def entries():
    return {client.name: entry for client in clients() if (entry := ConfigFile(client).entry)}


def is_within(old, new):
    rest = iter(new)
    return all(character in rest for character in old)


def test_their_files_keep_all_else_and_come_back_exactly(shell):
    save(shell.user, THEIRS)
    assert COMMAND in shell("init", "--dry-run").stdout
    assert shell("init", input="").returncode == 1
    assert contents(shell.user) == THEIRS

    assert shell("init", "--full", input="y\n").returncode == 0
    after = contents(shell.user)
    assert len(entries()) == len(THEIRS)
    assert entries()["cursor"] == {
        "command": COMMAND,
        "args": ["mcp", "--full", "--max-tools", "80"],
        "env": {"TABKERNEL_HOME": str(shell.home), "TABKERNEL_HEADLESS": "true"},
    }
    assert entries()["claude-code"]["args"] == ["mcp", "--full"]
    for name, text in THEIRS.items():
        assert is_within(text.replace("null", ""), after[name]), after[name]
        assert after[f"{name}.tabkernel-backup"] == text
        assert "\r\n" not in text or after[name].count("\r\n") == after[name].count("\n")
    assert "Nothing was changed" in shell("init", "--full", "--yes").stdout
    assert contents(shell.user) == after

    assert shell("init", "--remove", "--yes").returncode == 0
    assert contents(shell.user) == THEIRS


def test_changing_and_removing_in_files_that_have_been_edited_since(shell):
    save(shell.user, THEIRS)
    shell("init", "--yes")
    assert "Bearer …" in shell("init", "--yes", "--portal", "--port", "4000").stdout
    assert entries()["gemini-cli"].keys() == {"httpUrl", "headers"}
    assert entries()["codex"] == {
        "url": "http://127.0.0.1:4000/mcp",
        "http_headers": {"Authorization": f"Bearer {(shell.home / 'token').read_text()}"},
    }
    for backup in shell.user.rglob("*backup*"):
        backup.unlink()
    assert shell("init", "--remove", "--yes").returncode == 0
    assert not entries()
    after = contents(shell.user)
    for name in (
        ".config/zed/settings.json",
        ".cursor/mcp.json",
        ".codex/config.toml",
        ".config/goose/config.yaml",
    ):
        assert "".join(after[name].split()) == "".join(THEIRS[name].split())


def test_every_client_can_be_named_and_leaves_no_file_behind(shell):
    assert "-a" in shell("init", "--yes").stderr
    assert "cursor" in shell("init", "-a", "cursr").stderr
    named = [word for client in clients() for word in ("-a", client.label)]
    assert shell("init", "--yes", *named).returncode == 0
    assert len(entries()) == 15
    shell("init", "--yes", "--remove")
    assert not contents(shell.user)


def test_a_client_that_has_moved_its_file_gets_the_old_one_and_the_new(shell):
    shell("init", "--yes", "-a", "windsurf", "-a", "cline", "--portal", "--full")
    assert contents(shell.user).keys() == {
        ".codeium/windsurf/mcp_config.json",
        ".config/devin/mcp_config.json",
        ".config/Code/User/globalStorage/saoudrizwan.claude-dev/settings/cline_mcp_settings.json",
        ".cline/data/settings/cline_mcp_settings.json",
    }
    assert entries()["devin"]["url"] == "http://127.0.0.1:3001/mcp?max_tools=80"


def test_the_files_of_clients_on_windows_and_macos(shell, monkeypatch):
    def file(system, name):
        (client,) = [each for each in clients(system) if each.name == name]
        return client.file.relative_to(shell.user).as_posix(), client.is_installed()

    monkeypatch.delenv("LOCALAPPDATA", raising=False)
    claude, package = (
        "Claude/claude_desktop_config.json",
        "AppData/Local/Packages/Claude_pzs8sxrjxfjjc",
    )
    assert file("darwin", "claude-desktop") == (f"Library/Application Support/{claude}", False)
    assert file("win32", "claude-desktop") == (f"AppData/Roaming/{claude}", False)
    (shell.user / package).mkdir(parents=True)
    assert file("win32", "claude-desktop") == (f"{package}/LocalCache/Roaming/{claude}", True)
    assert file("win32", "devin")[0] == "AppData/Roaming/devin/mcp_config.json"
    assert file("darwin", "devin")[0] == ".config/devin/mcp_config.json"


def test_the_agent_skill_is_offered_added_and_removed(shell):
    assert "init --skill" in shell("init", "--yes", "-a", "cursor").stdout
    assert shell("init", "--yes", "--skill").returncode == 0
    for folder in (".claude", ".agents"):
        assert skills_ref.validate(shell.user / folder / "skills/tabkernel") == []
    shell("init", "--yes", "--remove")
    assert not contents(shell.user)


def test_what_a_person_added_to_the_entry_and_their_link_stay(shell):
    theirs = {
        "command": "old",
        "autoApprove": ["search"],
        "env": {"TABKERNEL_SECRET_A": "b", "TABKERNEL_ATTACH": "1"},
    }
    save(shell.user, {"dotfiles/mcp.json": json.dumps({"mcpServers": {"tabkernel": theirs}})})
    (shell.user / ".cursor").mkdir()
    (shell.user / ".cursor/mcp.json").symlink_to(shell.user / "dotfiles/mcp.json")
    shell("init", "--yes", "--extension")
    entry = entries()["cursor"]
    assert (entry["command"], entry["autoApprove"]) == (COMMAND, ["search"])
    assert {"TABKERNEL_SECRET_A", "TABKERNEL_EXTENSION"} <= entry[
        "env"
    ].keys() and "TABKERNEL_ATTACH" not in entry["env"]
    assert (shell.user / ".cursor/mcp.json").is_symlink()


def test_a_file_that_cannot_be_parsed_is_left_and_the_others_are_done(shell):
    broken = {
        ".cursor/mcp.json": b'{\n"a": }',
        ".claude.json": b"[]",
        ".gemini/settings.json": "{}".encode("utf-16"),
        ".codex/config.toml": b"a = ",
        ".config/goose/config.yaml": b"a: [",
    }
    save(shell.user, broken | {".config/zed/settings.json": "{}"})
    done = shell("init", "--yes")
    assert (done.returncode, done.stderr.count("untouched")) == (1, 5)
    assert "line 2" in done.stderr and "UTF-8" in done.stderr
    assert all((shell.user / name).read_bytes() == text for name, text in broken.items())
    assert "tabkernel" in (shell.user / ".config/zed/settings.json").read_text()


GAPS = st.sampled_from(["", " ", "\n  ", " // c }\n", ' /* " , */ '])
VALUES = st.sampled_from(['"// }"', "[1, {},]", '{"tabkernel": 1}', "null"])


@given(st.lists(st.tuples(GAPS, VALUES, GAPS), max_size=3), st.integers(0, 4), GAPS, st.booleans())
def test_json_edits_keep_every_comment_and_value(members, ours, gap, trailing):
    parts = [
        f'{a}"{"tabkernel" if n == ours else n}":{v}{b}' for n, (a, v, b) in enumerate(members)
    ]
    text = f'{{"s":{gap}{{{",".join(parts)}{"," * (trailing and bool(parts))}{gap}}}}}'
    others = {k: v for k, v in json_edit.load(text)["s"].items() if k != "tabkernel"}
    for entry in ({"a": ["b"]}, None):
        edited = json_edit.edit(text, "s", "tabkernel", entry)
        assert json_edit.load(edited) == {"s": others | ({"tabkernel": entry} if entry else {})}
        assert [edited.count(mark) for mark in ("// c", "/*")] == [
            text.count(mark) for mark in ("// c", "/*")
        ]


def test_places_on_other_systems(shell):
    def place(system, name):
        return next(str(c.file.relative_to(shell.user)) for c in clients(system) if c.name == name)

    assert (
        place("darwin", "claude-desktop")
        == "Library/Application Support/Claude/claude_desktop_config.json"
    )
    assert place("darwin", "zed") == ".config/zed/settings.json"
    assert place("win32", "vscode") == "AppData/Roaming/Code/User/mcp.json"
    assert place("win32", "goose") == "AppData/Roaming/Block/goose/config/config.yaml"
    launch = Launch(['/a b/100%/"t"', "serve"], {"A": "<&>"})
    assert (
        plistlib.loads(service.definition(launch, "darwin").encode())["ProgramArguments"]
        == launch.command
    )
    assert r'ExecStart="/a b/100%%/\"t\"" "serve"' in service.definition(launch, "linux")


@pytest.mark.skipif(sys.platform != "linux", reason="systemd")
def test_the_service_is_installed_and_removed(shell, tmp_path):
    save(tmp_path, {"bin/systemctl": f'#!/bin/sh\necho "$@" >> {tmp_path}/calls'})
    (tmp_path / "bin/systemctl").chmod(0o755)
    assert shell("init", "--yes", "--portal", "--service").returncode == 0
    assert f'ExecStart="{COMMAND}" "serve" "--port" "3001"' in service.service_file().read_text()
    assert shell("init", "--yes", "--remove").returncode == 0
    assert not service.service_file().exists()
    assert [line.split()[1] for line in (tmp_path / "calls").read_text().splitlines()] == [
        "daemon-reload",
        "enable",
        "restart",
        "disable",
    ]


def states(done):
    return {each["part"]: each["state"] for each in json.loads(done.stdout)}


def test_doctor_gives_a_remedy_for_each_fault(shell):
    save(shell.user, {".cursor/mcp.json": '{"mcpServers": {"tabkernel": {"command": "/gone"}}}'})
    too_many = {"command": COMMAND, "args": ["mcp", "--full"]}
    save(
        shell.user, {".config/Code/User/mcp.json": json.dumps({"servers": {"tabkernel": too_many}})}
    )
    done = shell("doctor", "--json", "--browser=gone")
    assert done.returncode == 1
    assert states(done).items() >= {"cell": "ok", "browser": "fault", "Cursor": "fault"}.items()
    assert states(done).items() >= {"VS Code": "fault", "keyring": "note"}.items()
    assert all(each["remedy"] for each in json.loads(done.stdout) if each["state"] != "ok")


@pytest.mark.long
async def test_doctor_and_a_cell_through_the_extension(shell, tmp_path, site):
    shell.env["PATH"] = shell.path
    async with persons_browser(tmp_path / "person") as person:
        shell.env["TABKERNEL_EXTENSION_PORT"] = str(person.pairing.port)
        save(shell.home, {"extension.json": '{"format": 1, "secret": "%s"}' % ("ab" * 16)})
        assert person.pairing.code in shell("extension").stdout
        await person.pair()
        done = shell("doctor", "--json")
        assert (
            states(done).items() >= {"browser": "ok", "extension": "ok", "kernelspec": "ok"}.items()
        )

        url = site.add("<title>Mail</title><script>own = fetch</script>")
        tab = await person.open(url)
        await person.tick("Mail")
        code = f"bridge.send('connect_tab', url={url!r}); smart.evaluate('own === fetch')"
        for flags in (
            ["--extension"],
            ["--attach", f"--user-data-dir={person.profile}"],
            [f"--cdp-url=localhost:{person.port}", "-s", "named"],
        ):
            assert shell("exec", *flags, "-c", code).stdout == "False\n"
            shell("session", "end", "named")
            assert await person.evaluate(tab, "own === fetch")


# What each says of a server that it has read, or has connected to.
REAL = {
    "claude-code": ("claude mcp list", "Connected"),
    "gemini-cli": ("gemini mcp list", "Connected"),
    "opencode": ("opencode mcp list", "connected"),
    "codex": ("codex mcp get tabkernel", "enabled: true"),
    "copilot-cli": ("copilot mcp list", "tabkernel"),
    "cline-cli": ("cline config mcp", "tabkernel"),
}
SILENCE = "DO_NOT_TRACK DISABLE_TELEMETRY DISABLE_AUTOUPDATER CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC OPENCODE_DISABLE_AUTOUPDATE OPENCODE_DISABLE_MODELS_FETCH CLINE_NO_AUTO_UPDATE CLINE_TELEMETRY_DISABLED"


@pytest.mark.heavy
@pytest.mark.parametrize("name", REAL)
def test_the_client_itself_takes_the_entry(shell, name):
    quiet = {
        ".gemini/settings.json": '{"privacy": {"usageStatisticsEnabled": false}, "general": {"enableAutoUpdate": false}, "security": {"folderTrust": {"enabled": false}}}',
        ".codex/config.toml": "check_for_update_on_startup = false\n[analytics]\nenabled = false\n",
        ".cline/data/settings/global-settings.json": '{"telemetryOptOut": true, "autoUpdateEnabled": false}',
    }
    save(shell.user, quiet)
    env = {
        "HOME": str(shell.user),
        "PATH": f"{Path(sys.prefix, 'clients/node_modules/.bin')}:{shell.path}",
        "COPILOT_AUTO_UPDATE": "false",
        "COPILOT_OFFLINE": "true",
    }
    env |= dict.fromkeys(SILENCE.split(), "1")
    command, sign = REAL[name]
    with server(shell.home) as api:
        for flags in ([], ["--portal", "--port", api.origin.rpartition(":")[2]]):
            assert shell("init", "--yes", "-a", name, *flags).returncode == 0
            done = subprocess.run(
                command.split(),
                env=env,
                cwd=shell.user,
                capture_output=True,
                text=True,
                stdin=subprocess.DEVNULL,
            )
            print(done.stdout, done.stderr)
            assert sign in done.stdout + done.stderr


def test_the_advice_on_confinement_follows_from_what_is_missing():
    assert "networkingMode=NAT" in (on_wsl := to_confine(["processes"], "linux"))
    assert "Landlock" not in on_wsl
    assert "gVisor has none" in to_confine(["files", "processes"], "linux")
    without_seccomp = to_confine(["network", "programs", "signals", "processes"], "linux")
    assert "libseccomp" in without_seccomp and "WSL" not in without_seccomp
