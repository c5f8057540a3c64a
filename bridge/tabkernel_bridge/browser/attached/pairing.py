"""The secret that a session and the extension share, and how each proves that it has it."""

import base64
import hashlib
import hmac
import json
import secrets
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from websockets.asyncio.server import ServerConnection

EXTENSION_FOLDER = Path(__file__).parents[2] / "extension"
PROTOCOL = 1


def extension_origin() -> str:
    """The manifest's key gives the extension the same id wherever it is loaded from."""
    key = json.loads((EXTENSION_FOLDER / "manifest.json").read_bytes())["key"]
    digits = hashlib.sha256(base64.b64decode(key)).hexdigest()[:32]
    return "chrome-extension://" + "".join(chr(ord("a") + int(each, 16)) for each in digits)


@dataclass(frozen=True)
class Pairing:
    port: int
    secret: str

    @property
    def code(self) -> str:
        return f"{self.port}-{self.secret}"

    async def admit(self, socket: ServerConnection, greeting: dict[str, Any]) -> dict[str, Any]:
        """Returns the extension's own greeting. Raises ValueError if it is not ours."""
        theirs, ours = str(json.loads(await socket.recv())["nonce"]), secrets.token_hex(16)
        proof = self._proof("session", theirs, ours)
        await socket.send(
            json.dumps(greeting | {"nonce": ours, "proof": proof, "protocol": PROTOCOL})
        )
        answer: dict[str, Any] = json.loads(await socket.recv())
        expected = self._proof("extension", theirs, ours)
        if not hmac.compare_digest(str(answer["proof"]).encode(), expected.encode()):
            raise ValueError
        return answer

    def _proof(self, *parts: str) -> str:
        """The code has the port in it, so a proof cannot be passed on from another port."""
        return hmac.new(
            self.code.encode(), json.dumps(parts, separators=(",", ":")).encode(), "sha256"
        ).hexdigest()
