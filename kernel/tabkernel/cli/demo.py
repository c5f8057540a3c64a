"""`tabkernel demo`: what an agent sends, and what it gets back."""

import argparse
import asyncio
import textwrap
import threading

from tabkernel.connect.local import PrivateClient
from tabkernel.demo.shop import Shop
from tabkernel.protocol import Cell

# A caption, a cell, and whether the cell is meant to succeed.
_STEPS = [
    (
        "Log in. Each action waits for what it causes, and says what changed.",
        """
        smart.navigate({url!r})
        smart.fill("label=Email", "demo@example.com")
        smart.fill("label=Password", "lamp-light")
        smart.click("role=button[name='Sign in']")["changes"]
        """,
        True,
    ),
    (
        "Fill in a form, and get a label wrong half way through.",
        """
        product = "Desk lamp"
        smart.click("text=New order")
        smart.select_option("label=Product", product)
        smart.fill("label=Quantity", 3)
        smart.fill("label=Delivery day", "2027-03-01", timeout=500)
        smart.click("text=Place order")
        """,
        False,
    ),
    (
        "Fix that line and go on. The login, the form and the variables are still there.",
        """
        smart.fill("label=Delivery date", "2027-03-01")
        print(product, "x", smart.read("label=Quantity"))
        smart.click("text=Place order")["changes"]
        """,
        True,
    ),
    (
        "Get the data. Each page of it takes 300 ms to arrive, and the loop needs no sleep.",
        """
        rows = smart.read_all("tbody tr")
        while smart.read_all("role=button[name='Next'][disabled=false]"):
            smart.click("text=Next")
            rows += smart.read_all("tbody tr")
        print(len(rows), "orders; the newest is", rows[0].split("\\t"))
        """,
        True,
    ),
]


async def _play(url: str) -> int | str:
    async with PrivateClient() as session:
        for number, (caption, cell, succeeds) in enumerate(_STEPS, 1):
            code = textwrap.dedent(cell).strip().format(url=url)
            print(f"\n{number}. {caption}\n\n{textwrap.indent(code, '  >>> ')}\n", flush=True)
            reply = await session.request(Cell(code=code, timeout_ms=50_000))
            print(textwrap.indent(reply.text, "  "), flush=True)
            if reply.ok != succeeds:
                return "\nThe demo stopped, because that step did not go as planned."
    print("\nTo give this to an agent, add the command `tabkernel mcp` to its MCP servers.")
    return 0


def run(arguments: argparse.Namespace) -> int | str:
    with Shop() as shop:
        if not arguments.serve:
            return asyncio.run(_play(shop.url))
        print(
            f"The shop is at {shop.url} (demo@example.com, lamp-light). Ctrl-C stops it.",
            flush=True,
        )
        threading.Event().wait()
    return 0
