"""Third-party web apps, served on loopback for as long as a test needs them."""

import contextlib
import os
import socket
import subprocess
import sys
import time

import psutil


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


@contextlib.contextmanager
def serving(*command, cwd=None, env=None):
    """Yields its origin. {port} in the command and PORT in its environment say where to listen."""
    port = free_port()
    quiet = {"NEXT_TELEMETRY_DISABLED": "1", "PORT": str(port), "HOST": "127.0.0.1"}
    command = [str(each).replace("{port}", str(port)) for each in command]
    with listening(command, port, cwd=cwd, env=(env or os.environ) | quiet):
        yield f"http://127.0.0.1:{port}"


@contextlib.contextmanager
def listening(command, port, **options):
    with running(command, **options) as process:
        while True:
            assert process.poll() is None, f"{command} ended"
            with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
                break
            time.sleep(0.05)
        yield process


@contextlib.contextmanager
def running(command, **options):
    process = psutil.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL, **options)
    try:
        yield process
    finally:
        with contextlib.suppress(psutil.NoSuchProcess):
            for each in (all_of_them := [process, *process.children(recursive=True)]):
                with contextlib.suppress(psutil.NoSuchProcess):
                    each.kill()
            psutil.wait_procs(all_of_them, timeout=2)  # Until then a child may hold the port.
        process.wait()


@contextlib.contextmanager
def django_admin(folder):
    """With the user admin, whose password is correct-horse."""
    env = os.environ | {"DJANGO_SUPERUSER_PASSWORD": "correct-horse"}
    subprocess.run([sys.executable, "-m", "django", "startproject", "shop", folder], check=True)
    manage = [sys.executable, folder / "manage.py"]
    for step in ("migrate", "createsuperuser --noinput --username admin --email a@example.com"):
        subprocess.run([*manage, *step.split()], env=env, check=True, capture_output=True)
    with serving(*manage, "runserver", "--noreload", "127.0.0.1:{port}") as origin:
        yield f"{origin}/admin/"
