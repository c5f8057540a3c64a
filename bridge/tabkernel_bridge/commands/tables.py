"""Tables, grids, card lists and structured data."""

import asyncio
import time
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar

from pydantic import Field

from tabkernel_bridge.browser.frames import Document, Frame, Moved, if_possible, patience
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.chromium.connection import Params
from tabkernel_bridge.core.registry import command
from tabkernel_bridge.core.selectors import alternatives
from tabkernel_bridge.macros.parts import listing
from tabkernel_bridge.page.asking import ask_page, element_for
from tabkernel_bridge.page.grids import truncated_reason, unloaded_data, whole_table
from tabkernel_bridge.page.locate import Obstacle, keep_trying, matches_of, not_found
from tabkernel_bridge.research import schema as schemas
from tabkernel_bridge.research.table_files import table_writer
from tabkernel_bridge.scripts.protocol import MatchMethods

_MOST_ROWS = 1_000_000
_SECONDS_TO_READ = 60
_OTHER_GRIDS = "[role=table], [role=grid], [role=treegrid], canvas:has(table, [role=grid])"

T = TypeVar("T")
Question = Callable[[MatchMethods], Awaitable[T]]


def records(table: Params) -> list[Params]:
    return [dict(zip(table["columns"], row, strict=True)) for row in table["rows"]]


async def typed_records(call: Call, found: list[Params], fields: dict[str, Params]) -> list[Params]:
    converter = schemas.Converter(await ask_page(call, lambda agent: agent.language()))
    typed = converter.records(found, fields)
    if unread := converter.unread:
        call.tab.warn(
            f"These are not clearly one number, so they are None: {listing(unread[:5])}. "
            "Leave out the type to get their text."
        )
    return typed


async def ask_matches(call: Call, selector: str, question: Question[T]) -> T:
    """Wait for the selector to match, and put a question about all its matches in one frame."""
    return (await _ask_first(call, [selector], question))[1]


async def read_table(call: Call, selector: str, question: Question[Params | None]) -> Params | None:
    """As `ask_matches`, for a method that reads rows. "table" also stands for other grids."""
    selectors = [selector, _OTHER_GRIDS] if selector == "table" else [selector]
    until = time.monotonic() + call.timeout / 1000
    while True:
        document, found = await _ask_first(call, selectors, question)
        table = await whole_table(call, document, found) if found else None
        if not (table and table.get("is_loading")):
            return table
        if time.monotonic() >= until:
            return table | {"missing": table["missing"] or "loading"}
        await asyncio.sleep(0.1)


async def _ask_first(call: Call, selectors: list[str], question: Question[T]) -> tuple[Document, T]:
    async def attempt() -> tuple[Document, T]:
        for selector in selectors:
            if shown := [each for each in await matches_of(call, selector) if each.visible]:
                call.deadline.allow(_SECONDS_TO_READ)
                return shown[0].document, await question(shown[0].agent)
        raise Obstacle

    try:
        return await keep_trying(call, attempt)
    except (Obstacle, Moved):
        error = await not_found(call, selectors[0])
        if len(selectors) > 1 and (main := await ask_page(call, lambda agent: agent.mainGroup())):
            error.message = f"The page has no table. Its main list is {main!r}."
            error.suggestion = "Pass that selector. smart.detect_tables() lists the others."
        raise error from None


@command(
    "detect_tables",
    awaits_data=True,
    smart="detect_tables",
    effect="none",
    timeout=30_000,
    keywords="find which grids lists cards repeated data",
    example="smart.detect_tables()",
)
async def detect_tables(call: Call) -> list[Params]:
    """List tables, ARIA grids and repeated cards: `selector`, `row_count`, `columns`, `sample`."""

    async def found_in(frame: Frame) -> list[Params]:
        way = f"ref={(await frame.owner()).ref} >> " if frame is not call.tab.scope else ""
        return [
            {
                "selector": way + table["selector"],
                "kind": table["kind"],
                "row_count": table["total_rows"],
                "columns": table["columns"],
                "sample": records(table),
            }
            for table in await frame.current().agent.detectTables()
        ]

    main, *frames = call.tab.scope.walk()
    found = await keep_trying(call, lambda: found_in(main))
    for frame in frames:
        found += await if_possible(found_in(frame), patience(frame)) or []
    return sorted(found, key=lambda table: -table["row_count"])


@command(
    "extract_table",
    smart="extract_table",
    reads=True,
    keywords="rows columns scrape csv json spreadsheet export grid data cards",
    example='smart.extract_table("table", path="table.csv")["rows"]',
)
async def extract_table(
    call: Call,
    selector: str = "table",
    path: str | None = None,
    max_rows: Annotated[int, Field(ge=1, le=_MOST_ROWS)] = _MOST_ROWS,
) -> Params:
    """Return the `columns` and `rows` of a table, grid or card list, each row a dict of text.

    A virtual grid is scrolled through. `truncated` says that there is more, `total_rows` in all,
    and `truncated_reason` why. `hidden_columns` names the invisible ones. `path` also writes a
    .csv, .tsv or .json file.
    """
    write = table_writer(path) if path else None
    file = await call.file_to_write(path, "", "") if path else None
    if not (table := await read_table(call, selector, lambda agent: agent.readTable(max_rows))):
        # Says which tables it could mean.
        is_grids = selector == "table" and not await matches_of(call, selector)
        await element_for(call, _OTHER_GRIDS if is_grids else alternatives(selector)[0])
        raise Moved
    reason = truncated_reason(table, max_rows, "max_rows") or unloaded_data(call, not table["rows"])
    rows = records(table)
    if write and file:
        write(file, *call.shared.secrets.redact([table["columns"], rows]))
    return {
        "columns": table["columns"],
        "rows": rows,
        "total_rows": table["total_rows"],
        "truncated": reason is not None,
        **({"truncated_reason": reason} if reason else {}),
        **({"hidden_columns": table["hidden_columns"]} if table["hidden_columns"] else {}),
        **({"path": str(file)} if file else {}),
    }


@command(
    "extract_data",
    verbatim=True,
    smart="extract_data",
    reads=True,
    timeout=30_000,
    keywords="scrape schema fields structured json-ld product price nested",
    example=(
        """smart.extract_data({"title": "h1", "links": [{"selector": "a", "attribute": """
        """"href"}]})"""
    ),
)
async def extract_data(call: Call, schema: dict[str, Any] | None = None) -> Params:
    """Return the fields that `schema` maps to selectors, or else `tables` and `structured_data`.

    A field is a selector, a list of one field for every match, or a dict with `selector` and any
    of `attribute`, `type` (text, number, integer, boolean) and `fields` for what is inside it.
    A field with no match is None.
    """
    if schema is not None:
        fields = schemas.parse(schema)
        (typed,) = await typed_records(
            call, [await ask_page(call, lambda agent: agent.bySchema(fields))], fields
        )
        return typed
    tables = [
        {"selector": each["selector"]} | await extract_table(call, each["selector"])
        for each in await detect_tables(call)
    ]
    return {
        "tables": tables,
        "structured_data": await ask_page(call, lambda agent: agent.structuredData()),
    }
