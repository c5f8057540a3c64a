"""Real Jupyter gateways on loopback, each with a tabkernel home of its own."""

import contextlib
import json
import os
import sys
from dataclasses import dataclass
from pathlib import Path

import requests

from tabkernel.connect.local import KERNELSPEC
from tests.support.programs import free_port, listening
from tests.support.servers import environment

_FLAGS = {
    "jupyter_server": "--ip=127.0.0.1 --port={port} --ServerApp.port_retries=0 --allow-root "
    "--IdentityProvider.token={token} --ServerApp.reraise_server_extension_failures=False",
    "kernel_gateway": "--ip=127.0.0.1 --port={port} --port_retries=0 "
    "--KernelGatewayApp.auth_token={token} --JupyterWebsocketPersonality.list_kernels=True",
}


@dataclass
class RunningGateway:
    origin: str
    token: str
    home: Path
    process: object

    @property
    def url(self):
        return f"{self.origin}/?token={self.token}"

    def kernels(self):
        with requests.Session() as http:
            http.trust_env = False
            return http.get(f"{self.origin}/api/kernels", params={"token": self.token}).json()


@contextlib.contextmanager
def gateway(kind, folder, **settings):
    """Kernel Gateway hands its own variables to no kernel, so they go into a kernelspec."""
    env, port, token = environment(folder / "home", **settings), free_port(), os.urandom(8).hex()
    spec = json.loads((KERNELSPEC / "kernel.json").read_text())
    spec["env"] = {name: value for name, value in env.items() if name.startswith("TABKERNEL_")}
    (folder / "kernels/tabkernel").mkdir(parents=True)
    (folder / "kernels/tabkernel/kernel.json").write_text(json.dumps(spec))
    env |= {f"JUPYTER_{name}": str(folder) for name in ("PATH", "RUNTIME_DIR", "CONFIG_DIR")}
    command = [sys.executable, "-m", kind, *_FLAGS[kind].format(port=port, token=token).split()]
    with listening(command, port, env=env, cwd=folder) as process:
        yield RunningGateway(f"http://127.0.0.1:{port}", token, folder / "home", process)
