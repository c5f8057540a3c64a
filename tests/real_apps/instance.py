"""A running app: its processes, and the ways to its data that bypass the browser."""

import contextlib
import importlib
import json
import os
import sqlite3
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import requests

from tests.real_apps import TRIAL_APPS
from tests.support.programs import free_port, listening

PASSWORD = "correct-horse-42"


@dataclass
class App:
    folder: Path
    workspace: Path
    user: str = ""
    password: str = ""
    note: str = ""
    path: str = "/"
    database: Path | None = None

    def __post_init__(self):
        self.port = free_port()
        self.origin = f"http://127.0.0.1:{self.port}"
        self.url = self.origin + self.path
        self.http = requests.Session()
        self.http.trust_env = False
        # With a home of its own, an app neither reads nor leaves anything in the developer's.
        self.env = {
            "PATH": os.environ["PATH"],
            "HOME": str(self.folder),
            "LANG": "C.UTF-8",
            "TZ": "UTC",
            "DO_NOT_TRACK": "1",
        }

    def write(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    def read(self, name):
        assert (self.folder / name).is_file(), f"The app has no {Path(name).name}."
        return (self.folder / name).read_text()

    def json(self, name):
        return json.loads(self.read(name))

    def sql(self, query, *values):
        with contextlib.closing(sqlite3.connect(self.database, timeout=20)) as db, db:
            return db.execute(query, values).fetchall()

    def column(self, query, *values):
        return [row[0] for row in self.sql(query, *values)]

    def api(self, method, path, body=None, **options):
        response = self.http.request(method, self.origin + path, json=body, timeout=60, **options)
        assert response.ok, f"{method} {path}: {response.status_code} {response.text[:300]}"
        return response.json() if response.content.strip() else None

    def downloads(self, pattern):
        found = [path.read_bytes() for path in self.workspace.rglob(pattern) if path.is_file()]
        assert found, f"The workspace has no file like {pattern}."
        return found

    def run(self, *command, cwd=None, **options):
        done = subprocess.run(
            list(map(str, command)),
            cwd=cwd or self.folder,
            env=self.env,
            capture_output=True,
            text=True,
            **options,
        )
        if done.returncode:
            raise RuntimeError(f"{command} failed:\n{done.stdout[-2000:]}{done.stderr[-2000:]}")
        return done.stdout

    @contextlib.contextmanager
    def process(self, *command, port, cwd=None):
        log = self.folder / "server.log"
        logged = ["sh", "-c", 'exec "$@" >>"$0" 2>&1', log, *map(str, command)]
        options = dict(cwd=cwd or self.folder, env=self.env, stdin=subprocess.DEVNULL)
        with contextlib.ExitStack() as stack:
            try:
                stack.enter_context(listening(logged, port, **options))
            except AssertionError:
                raise RuntimeError(f"{command[0]} ended:\n{log.read_text()[-3000:]}") from None
            yield

    @contextlib.contextmanager
    def serving(self, *command, cwd=None):
        with self.process(*command, port=self.port, cwd=cwd):
            deadline = time.monotonic() + 60
            while not (response := self.http.get(self.url, timeout=120)).ok:
                if time.monotonic() > deadline:
                    log = self.read("server.log")[-3000:]
                    raise RuntimeError(f"{self.url} gave {response.status_code}:\n{log}")
                time.sleep(0.25)
            yield

    def php(self, root, *flags):
        self.env["PHP_CLI_SERVER_WORKERS"] = "4"
        (self.folder / "sessions").mkdir(exist_ok=True)
        settings = [f"-dsession.save_path={self.folder}/sessions", "-dopcache.enable_cli=1"]
        return self.serving("php", *settings, *flags, "-S", f"127.0.0.1:{self.port}", "-t", root)


def module_of(name):
    package = "tests.real_apps.trial" if name in TRIAL_APPS else "tests.real_apps"
    return importlib.import_module(f"{package}.{name}")


@contextlib.contextmanager
def started(name, workspace):
    """A freshly seeded app, with the files that its tasks upload in the workspace."""
    module = module_of(name)
    module.install()
    workspace.mkdir(parents=True, exist_ok=True)
    for file, content in getattr(module, "UPLOADS", {}).items():
        (workspace / file).write_bytes(content)
    # Some apps make sockets there, whose paths have to be short. marimo saves nothing in /tmp.
    with (
        tempfile.TemporaryDirectory(
            prefix=name, dir="/var/tmp", ignore_cleanup_errors=True
        ) as folder,
        module.start(Path(folder), workspace) as app,
    ):
        yield app
