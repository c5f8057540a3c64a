"""An MCP client for a model that has only a shell, which logs every tool call.

    python -m benchmarks.logging_client FOLDER serve COMMAND...   # holds a stdio server open
    python -m benchmarks.logging_client FOLDER tools
    python -m benchmarks.logging_client FOLDER execute [--timeout-ms N] < cell.py
    python -m benchmarks.logging_client FOLDER search WORDS
    python -m benchmarks.logging_client FOLDER call TOOL [JSON]
    python -m benchmarks.logging_client FOLDER stop
    python -m benchmarks.logging_client FOLDER totals

Other words go to whatever holds the server, such as `tasks` and `check TASK [ANSWER]` under
`python -m tests.real_apps try`. Calls are appended to FOLDER/calls.jsonl.
"""

import argparse
import base64
import contextlib
import json
import os
import signal
import socket
import sys
import time
from pathlib import Path

SOCKET = "client.sock"  # Used from within the folder, because a socket's path has to be short.


class Log:
    def __init__(self, client, folder):
        self.client, self.folder = client, folder

    async def tools(self):
        parts = [self.client.instructions] if self.client.instructions else []
        for tool in (await self.client.list_tools()).tools:
            schema = json.dumps(tool.input_schema)
            parts.append(f"## {tool.name}\n{tool.description}\nInput schema: {schema}")
        return "\n\n".join(parts), False

    async def call(self, tool, arguments="{}"):
        arguments, began = json.loads(arguments), time.perf_counter()
        try:
            result = await self.client.call_tool(tool, arguments)
            content, is_error, text = result.content, bool(result.is_error), ""
        except Exception as error:  # A refused call belongs in the log too.
            content, is_error, text = [], True, f"{type(error).__name__}: {error}"
        milliseconds = round((time.perf_counter() - began) * 1000)
        text += "\n".join(map(self.shown, content))
        entry = dict(
            tool=tool, arguments=arguments, text=text, is_error=is_error, milliseconds=milliseconds
        )
        with (self.folder / "calls.jsonl").open("a") as file:
            print(json.dumps(entry), file=file)
        return text, is_error

    def shown(self, part):
        if part.type != "image":
            return part.text if part.type == "text" else part.model_dump_json()
        images = self.folder / "images"
        images.mkdir(exist_ok=True)
        path = images / f"{len(os.listdir(images)) + 1}.{part.mime_type.split('/')[-1]}"
        path.write_bytes(base64.b64decode(part.data))
        return f"[image: {path}]"


@contextlib.contextmanager
def listener(folder):
    """Entered before anything slow starts, so that early commands wait their turn."""
    folder.mkdir(parents=True, exist_ok=True)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    signal.signal(signal.SIGINT, signal.default_int_handler)  # A shell's `&` has it ignored.
    with socket.socket(socket.AF_UNIX) as listening:
        with contextlib.chdir(folder), socket.socket(socket.AF_UNIX) as probe:
            if probe.connect_ex(SOCKET) == 0:
                sys.exit(f"{folder} is in use.")
            Path(SOCKET).unlink(missing_ok=True)
            listening.bind(SOCKET)
        listening.listen()
        try:
            with contextlib.suppress(KeyboardInterrupt):
                yield listening
        finally:
            (folder / SOCKET).unlink(missing_ok=True)


async def serve(listening, folder, client, **commands):
    """Until `stop`. A command is an async function from words to (text, is_error)."""
    import asyncio  # Not at the top, where every command would pay for it.

    stopped = asyncio.Event()

    async def stop():
        stopped.set()
        return "Stopping.", False

    async def answer(reader, writer):
        with contextlib.closing(writer), contextlib.suppress(ConnectionError):
            try:
                name, *words = json.loads(await reader.read())
                if name in commands:
                    reply = await commands[name](*words)
                else:
                    reply = f"No command {name}. Try execute, search, {', '.join(commands)}.", True
            except Exception as error:
                reply = f"{type(error).__name__}: {error}", True
            writer.write(json.dumps(reply).encode())
            await writer.drain()

    async with client:
        log = Log(client, folder)
        commands |= {"tools": log.tools, "call": log.call, "stop": stop}
        async with await asyncio.start_unix_server(answer, sock=listening):
            print(f"Ready: python -m benchmarks.logging_client {folder} tools", flush=True)
            await stopped.wait()


def hold(folder, command, *arguments):
    import asyncio

    with listener(folder) as listening:
        from mcp import Client, StdioServerParameters

        server = StdioServerParameters(command=command, args=list(arguments), env=dict(os.environ))
        asyncio.run(serve(listening, folder, Client(server)))


def ask(folder, *words):
    deadline = time.monotonic() + 15  # The holder may have been started a moment ago.
    while True:
        with socket.socket(socket.AF_UNIX) as connection:
            try:
                with contextlib.chdir(folder):
                    connection.connect(SOCKET)
            except (FileNotFoundError, ConnectionRefusedError):
                if time.monotonic() > deadline:
                    return f"Nothing is running in {folder}.", True
                time.sleep(0.1)
                continue
            with contextlib.suppress(ConnectionError, json.JSONDecodeError):
                connection.sendall(json.dumps(words).encode())
                connection.shutdown(socket.SHUT_WR)
                return json.load(connection.makefile())
            return "The server ended before it answered.", True


def totals(folder):
    calls = [json.loads(line) for line in (folder / "calls.jsonl").read_text().splitlines()]
    return {
        "calls": len(calls),
        "failed": sum(each["is_error"] for each in calls),
        "read": sum(len(each["text"]) for each in calls),
        "sent": sum(len(json.dumps(each["arguments"])) for each in calls),
        "images": sum(each["text"].count("[image: ") for each in calls),
    }


def main():
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    folder, command, words = Path(sys.argv[1]).resolve(), sys.argv[2], sys.argv[3:]
    if command == "serve":
        return hold(folder, *words) if words else __doc__
    if command == "totals":
        return print(json.dumps(totals(folder)))
    if command == "execute":
        parser = argparse.ArgumentParser(prog="execute", description="The cell is read from stdin.")
        parser.add_argument("--timeout-ms", type=int, default=argparse.SUPPRESS)
        arguments = vars(parser.parse_args(words)) | {"code": sys.stdin.read()}
        command, words = "call", ["execute", json.dumps(arguments)]
    elif command == "search":
        command, words = "call", ["search", json.dumps({"query": " ".join(words)})]
    text, is_error = ask(folder, command, *words)
    print(text)
    return int(is_error)


if __name__ == "__main__":
    sys.exit(main())
