"""Starts an app and an MCP server, for benchmarks.logging_client to talk to."""

import argparse
import asyncio
import json
from pathlib import Path

from benchmarks.logging_client import listener, serve
from tests.real_apps import APPS, TRIAL_APPS


def commands(app, tasks, folder):
    async def describe():
        login = {"URL": app.url, "User": app.user, "Password": app.password, "Note": app.note}
        lines = [f"{key}: {value}" for key, value in login.items() if value]
        lines.append("Files to upload are in the workspace, and downloads belong there.")
        lines += [f"\n{task.name}: {task.prompt}" for task in tasks.values()]
        return "\n".join(lines), False

    async def check(name, *words):
        if name not in tasks:
            return f"The tasks are {', '.join(tasks)}.", True
        answer = " ".join(words)
        failure = await asyncio.to_thread(tasks[name].failure, app, answer)
        with (folder / "checks.jsonl").open("a") as file:
            print(json.dumps({"task": name, "answer": answer, "failure": failure}), file=file)
        return failure or "passed", bool(failure)

    return {"tasks": describe, "check": check}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.real_apps", description=__doc__)
    parser.add_argument("command", choices=["try"])
    parser.add_argument("app", choices=APPS + TRIAL_APPS)
    parser.add_argument("folder", type=Path, help="for the log, tabkernel's home and its workspace")
    parser.add_argument("--peer", action="store_true", help="@playwright/mcp, not tabkernel")
    parser.add_argument("--set", choices=["a", "b"], help="only that set of a trial app's tasks")
    options = parser.parse_args()
    if options.set and options.app not in TRIAL_APPS:
        parser.error(f"Only these have sets: {', '.join(TRIAL_APPS)}.")
    folder = options.folder.resolve()
    with listener(folder) as listening:
        # Slow to import, and commands can queue only once there is a socket.
        from benchmarks.peers import playwright_mcp
        from tests.real_apps.instance import module_of, started
        from tests.support.servers import end_sessions, environment, mcp_client

        with started(options.app, folder / "workspace") as app:
            if options.peer:
                client = playwright_mcp(app.workspace)
            else:
                client = mcp_client(environment(folder / "home", workspace=app.workspace))
            tasks = module_of(options.app).tasks
            if options.set:
                tasks = {k: task for k, task in tasks.items() if k.startswith(f"{options.set}_")}
            ours = commands(app, tasks, folder)
            try:
                asyncio.run(serve(listening, folder, client, **ours))
            finally:
                end_sessions(folder / "home")


main()
