"""A session's findings, and the gaps that limit how sure they can be."""

from urllib.parse import urldefrag

from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.errors import BrowserError

_MOST_FINDINGS = 10_000
_LOWERED = {"high": "medium", "medium": "low"}


def _page(url: str) -> str:
    return urldefrag(url).url.rstrip("/")


class Findings:
    def __init__(self) -> None:
        self.all: list[Params] = []
        self._gaps: dict[str, set[str]] = {}

    def note_gaps(self, urls: list[str], gaps: list[Params]) -> None:
        """They replace what an earlier look at the page had left open."""
        for url in urls:
            self._gaps[_page(url)] = {g["dimension"] for g in gaps if g["reduces_confidence"]}

    def add(self, finding: Params) -> Params:
        if len(self.all) >= _MOST_FINDINGS:
            message = f"A session keeps {_MOST_FINDINGS} findings at most."
            raise BrowserError("invalid_argument", message, "Save them, then clear_findings().")
        given = finding["confidence"]
        in_gap = finding["dimension"] in self._gaps.get(_page(finding["source_url"]), ())
        confidence = _LOWERED.get(given, given) if in_gap else given
        self.all.append(
            finding | {"confidence": confidence, "confidence_capped": confidence != given}
        )
        return self.all[-1]
