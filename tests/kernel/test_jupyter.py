import asyncio
import json
import os
import subprocess
import sys

import psutil
import pytest
from jupyter_client.manager import AsyncKernelManager

from tabkernel import framing
from tabkernel.protocol import Cell
from tests.support.servers import COMMAND, Shell, environment, still_running, until


class Notebook:
    def __init__(self, manager):
        self.client = manager.client(session=manager.session.clone())
        self.client.session.session = str(id(self))
        self.client.start_channels()

    async def run(self, code, on_output=None, answers=(), progress=False):
        outputs, answers = [], list(answers)

        def answer(message):
            outputs.append((message["msg_type"], message["content"]))
            self.client.input(answers.pop(0))

        def keep(message):
            is_progress = message["content"].get("transient")  # Any cell may be slow enough.
            if message["msg_type"] not in ("status", "execute_input") and (
                progress or not is_progress
            ):
                outputs.append((message["msg_type"], message["content"]))
                if on_output:
                    on_output()

        reply = await self.client.execute_interactive(
            code, output_hook=keep, allow_stdin=bool(answers), stdin_hook=answer
        )
        return reply["content"], outputs

    async def value(self, code):
        return (await self.run(code))[1][-1][1]["data"]["text/plain"]

    async def html(self, code):
        return (await self.run(code))[1][-1][1]["data"]["text/html"]

    async def complete(self, code):
        return (await self.client.complete(code, reply=True))["content"]["matches"]

    async def help(self, code):
        return (await self.client.inspect(code, reply=True))["content"]["data"].get("text/plain")

    async def status(self):
        return (await self.client.get_shell_msg())["content"]["status"]


@pytest.fixture(scope="module")
async def manager(tmp_path_factory):
    """Found by its name, as Jupyter finds it after a plain install."""
    started = AsyncKernelManager(kernel_name="tabkernel")
    started.home = tmp_path_factory.mktemp("home")
    started.workspace = started.home / "workspace"
    await started.start_kernel(env=environment(started.home))
    yield started
    await started.shutdown_kernel()


@pytest.fixture
async def open_notebook(manager):
    opened = []

    async def open_one():
        opened.append(Notebook(manager))
        await opened[-1].client.wait_for_ready()
        return opened[-1]

    yield open_one
    for notebook in opened:
        notebook.client.stop_channels()


async def test_prints_stream_while_the_cell_runs(manager, open_notebook):
    code = "from pathlib import Path\nprint('early')\nwhile not Path('seen').exists(): sleep(50)"
    reply, outputs = await (await open_notebook()).run(code, (manager.workspace / "seen").touch)
    assert (reply["status"], outputs) == ("ok", [("stream", {"name": "stdout", "text": "early\n"})])


async def test_screenshots_are_inline_and_errors_are_errors(open_notebook):
    notebook = await open_notebook()
    ((kind, content),) = (await notebook.run("smart.screenshot()"))[1]
    assert (kind, sorted(content["data"])) == ("execute_result", ["image/png", "text/plain"])
    reply, ((kind, content),) = await notebook.run("smart.click('#no', timeout=60)")
    assert (reply["status"], kind, content["ename"]) == ("error", "error", "BrowserError")
    assert any(line.startswith("Suggestion") for line in content["traceback"])


async def test_interrupt(manager, open_notebook):
    notebook, running = await open_notebook(), asyncio.Event()
    cell = asyncio.create_task(notebook.run("x = 5; print('on')\nwhile True: pass", running.set))
    await running.wait()
    await manager.interrupt_kernel()
    assert (await cell)[0]["ename"] == "KeyboardInterrupt"
    assert await notebook.value("x") == "5"


async def test_an_error_drops_the_queued_cells_of_its_own_client_only(manager, open_notebook):
    one, other = await open_notebook(), await open_notebook()
    one.client.execute("from pathlib import Path\nopen('waiting', 'w').close(); sleep(1000); 1 / 0")
    one.client.execute("ran = 'one'")
    await until((manager.workspace / "waiting").exists)
    other.client.execute("ran = 'other'")
    assert [await one.status(), await one.status(), await other.status()] == [
        "error",
        "aborted",
        "ok",
    ]
    assert await one.value("ran") == "other"


async def test_a_notebook_does_not_interrupt_an_agent(manager, open_notebook):
    client = (await open_notebook()).client
    code = "open('agent', 'w').close(); sleep(1000)"
    packed = framing.pack({"request": Cell(code=code).model_dump(), "pid": os.getpid()})
    client.shell_channel.send(
        client.session.msg("execute_request", framing.NO_CODE, metadata=packed)
    )
    await until((manager.workspace / "agent").exists)
    await manager.interrupt_kernel()
    assert framing.unpack((await client.get_shell_msg())["content"])["reply"]["status"] == "ok"


async def test_pages_cannot_open_the_ports_of_the_kernel(manager, open_notebook):
    reply, _ = await (await open_notebook()).run(
        f"smart.navigate('http://127.0.0.1:{manager.shell_port}')"
    )
    assert "policy_denied" in reply["evalue"]


async def test_completion_knows_commands_parameters_and_variables(open_notebook):
    notebook = await open_notebook()
    await notebook.run("import json\norders = [1]\ndef total(rows, tax=0): 'Adds up.'")
    for code, expected in {
        "smart.scre": ["screenshot"],
        "x = bridge.se": ["send", "send_all"],
        "bridge.send('list_ta": ["list_tabs"],
        "smart.type('a(', 'b', sub": ["submit="],
        "len(orde": ["orders"],
        "orders.app": ["append"],
        "json.dump": ["dump", "dumps"],
        "smart.react.get_s": ["get_state"],
        "total.__glob": [],
        "nothing.": [],
    }.items():
        assert await notebook.complete(code) == expected, code
    assert "submit" in await notebook.help("smart.type('#q', ")
    assert "accept" in await notebook.help("bridge.send('handle_dialog', ")
    assert await notebook.help("total(") == "total(rows, tax=0)\nAdds up."
    assert await notebook.help("orders") == "orders: list = [1]"
    assert await notebook.help("nothing") is None
    assert "submit" in str((await notebook.run("smart.type?"))[1])


async def test_a_key_press_neither_drives_the_page_nor_hangs(open_notebook, site):
    notebook = await open_notebook()
    await notebook.run(
        f"class Odd:\n  @property\n  def go(self): return smart.navigate('{site.origin}/pressed')\n"
        "  @property\n  def spin(self):\n    while True: pass\nodd = Odd()"
    )
    assert await notebook.complete("odd.go.") == await notebook.complete("odd.spin.") == []
    assert "/pressed" not in site.visits
    assert await notebook.complete("odd.g") == ["go"]


async def test_results_are_tables_in_which_page_text_stays_text(open_notebook, site):
    text = "&lt;img src=x onerror=alert(1)> $5 or $6"
    url = site.add(
        f"<title>{text}</title><table><tr><th>{text}<tr><td>{text}</table>"
        "<button onclick='this.after(document.title)'>Go</button>"
    )
    notebook = await open_notebook()
    for code in (
        f"smart.navigate({url!r})",
        "smart.extract_table('table')",
        "smart.extract_table('table')['rows']",
        "smart.click('button')",
        "smart.finding(smart.read('td'), 'seen', 'https://example.com', 'high', 'read')",
    ):
        html = await notebook.html(code)
        assert html.startswith("<table>"), code
        assert "&lt;img src=x onerror=alert(1)&gt; <span>$</span>5" in html
        assert "<img" not in html
    assert [*(await notebook.run("smart.snapshot()"))[1][-1][1]["data"]] == ["text/plain"]


async def test_a_person_answers_input_and_a_password_stays_out_of_the_history(
    manager, open_notebook
):
    notebook = await open_notebook()
    code = "from getpass import getpass\nname, word = input('Who? '), getpass()\nname + word"
    _, outputs = await notebook.run(code, answers=["Ann ", "tr0ub4dor-3"])
    assert [content for _, content in outputs[:2]] == [
        {"prompt": "Who? ", "password": False},
        {"prompt": "Password: ", "password": True},
    ]
    assert outputs[-1][1]["data"]["text/plain"] == "Ann tr0ub4dor-3"
    assert "secret(" in (await notebook.run("input()"))[0]["evalue"]
    shell = Shell(manager.home)
    await until(lambda: "input()" in shell("history", "show").stdout)
    history = shell("history", "export").stdout
    assert "Ann " in history
    assert "tr0ub4dor" not in history
    await notebook.run("again = 'tr0ub4dor-3'")
    await until(
        lambda: "again = getpass()" in shell("history", "export", "--format", "ipynb").stdout
    )


async def test_long_work_shows_a_line_of_progress_that_goes_at_the_end(manager, open_notebook):
    code = "from pathlib import Path\nwhile not Path('shown').exists(): bridge.send('list_tabs'); sleep(50)"
    _, outputs = await (await open_notebook()).run(
        code, (manager.workspace / "shown").touch, progress=True
    )
    assert "list_tabs" in outputs[0][1]["data"]["text/html"]
    assert outputs[-1][1] == outputs[0][1] | {"data": {"text/html": ""}}


async def test_a_person_joins_an_agents_session_and_leaves_it_running(manager, open_notebook, site):
    url, notebook = site.add("<input aria-label=City>"), await open_notebook()
    with Shell(manager.home) as shell:
        shell("exec", "-s", "shop", "-c", f"theirs = 1; smart.navigate({url!r})", check=True)
        assert "shop" in (await notebook.run("%session"))[1][0][1]["text"]
        await notebook.run("%session shop")
        assert await notebook.complete("thei") == ["theirs"]
        await notebook.run("theirs += 1; smart.fill('input', input())", answers=["Oslo"])
        assert await notebook.value("theirs") == "2"
        await notebook.run("%session")
        assert (await notebook.run("theirs"))[0]["ename"] == "NameError"

        file = shell.answer("session", "status", "shop")["result"]["connection_file"]
        console = [sys.executable, "-m", "jupyter_console", "--simple-prompt", "--existing", file]
        typed = "theirs += 1\nexit\n"
        subprocess.run(
            console, input=typed, text=True, env=shell.env, capture_output=True, check=True
        )
        assert (
            shell("exec", "-s", "shop", "-c", "theirs, smart.read('input')").stdout
            == "(3, 'Oslo')\n"
        )


async def test_restart_gives_a_new_browser_and_no_variables(manager, open_notebook):
    await (await open_notebook()).run("y = smart.read()")
    family = psutil.Process(manager.provisioner.pid).children(recursive=True)
    await manager.restart_kernel()
    assert (await (await open_notebook()).run("y"))[0]["ename"] == "NameError"
    await until(lambda: not still_running(family))


def test_install_kernel_names_this_interpreter(tmp_path):
    subprocess.run([COMMAND, "install-kernel", "--prefix", tmp_path], check=True)
    spec = json.loads((tmp_path / "share/jupyter/kernels/tabkernel/kernel.json").read_text())
    assert spec["argv"][0] == sys.executable
