"""Writes the files that are made from definitions in the source. A test fails when they drift."""

from pathlib import Path

from tools.page_protocol import page_protocol
from tools.reference_page import reference_page
from tools.stubs import stubs

ROOT = Path(__file__).parents[1]
GENERATED = {
    "docs/reference.md": reference_page,
    "kernel/tabkernel/api/typed.pyi": stubs,
    "bridge/tabkernel_bridge/scripts/protocol.d.ts": page_protocol,
}

if __name__ == "__main__":
    for name, make in GENERATED.items():
        (ROOT / name).write_text(make(), encoding="utf-8")
