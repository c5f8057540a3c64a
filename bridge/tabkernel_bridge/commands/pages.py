"""Lists that run over pages, or load more as they scroll."""

import contextlib
import time
from typing import Annotated, Any

from pydantic import Field

from tabkernel_bridge.browser.frames import Moved
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.commands.tables import ask_matches, read_table, records, typed_records
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.core.registry import Count, command, one_of
from tabkernel_bridge.macros.collected import Item
from tabkernel_bridge.macros.list_ends import Ending, ending_of, failure_in, once_enabled, refusal
from tabkernel_bridge.macros.paging import Walk
from tabkernel_bridge.macros.parts import click, element_in
from tabkernel_bridge.page.action import Outcome
from tabkernel_bridge.page.asking import ask_page
from tabkernel_bridge.page.grids import missing_part, unloaded_data
from tabkernel_bridge.page.locate import Obstacle, keep_trying
from tabkernel_bridge.research import schema as schemas
from tabkernel_bridge.research.table_files import table_writer

Names = Annotated[list[str], Field(min_length=1, max_length=1000)]
_TEXT_LIMITS = 5, 100
_RECORD_LIMITS = 1000, 100_000
_WRITING_SHARE = 0.1


def _no_way_on(ending: Ending, proof: str) -> BrowserError:
    is_last = ending.stopped == "last_page"
    return BrowserError(
        "element_not_actionable",
        f"This is the last page: {proof}."
        if is_last
        else f"It is not known whether this is the last page. {ending.why}",
        "If there are more, click their control by a selector. paginate stops here by itself.",
        last_page=is_last or None,
    )


def _not_come(why: str) -> BrowserError:
    message = f"The next page did not come. {why}"
    return BrowserError("action_error", message, "smart.diagnose() may say why.")


@command(
    "next_page",
    smart="next_page",
    acts=True,
    effect="changes",
    keywords="pagination following older results",
    example='smart.next_page()["next_page_detected"]',
)
async def next_page(call: Call) -> Outcome:
    """Go to the next page of a list. `next_page_detected` says by what its control was known.

    With no way on it raises element_not_actionable. `last_page` in its details is then True, or
    None if nothing proves that the list has ended.
    """
    previous_url, document = call.tab.url, call.tab.main.document
    paging = await once_enabled(call, lambda: ask_page(call, lambda agent: agent.pagingOfPage()))
    if not (control := paging["next"]) or control["disabled"]:
        why = "its Next control is disabled" if control else "it has no Next control"
        raise _no_way_on(ending_of(paging, paging["count"], None), why)
    before = await ask_page(call, lambda agent: agent.text(None))
    if "url" in control:
        outcome = await call.step("browser_navigate", control["url"])
    else:
        outcome = await click(call, element_in(call.tab.scope, control["handle"]))

    async def changed() -> None:
        is_blocked = call.tab.dialog or call.tab.closed
        if not is_blocked and await call.tab.scope.current().agent.text(None) == before:
            raise Obstacle

    is_new = call.tab.main.document is not document
    if refused := await refusal(call) if is_new else None:
        raise _not_come(refused)
    if call.tab.aftermath.shown_errors and (failure := failure_in(call, outcome)):
        raise _not_come(failure)
    try:
        await keep_trying(call, changed)
    except (Obstacle, Moved):
        if failure := failure_in(call, outcome):
            raise _not_come(failure) from None
        if call.tab.url.partition("#")[0] == previous_url.partition("#")[0]:
            is_counted = paging["position"] and not paging["position"]["left"]
            unsure = Ending("unsure", "Its Next control changed nothing.")
            raise _no_way_on(
                Ending("last_page") if is_counted else unsure, "its count says so"
            ) from None
    way = "text" if control["way"] == "more" else control["way"]
    return call.joined(previous_url=previous_url, next_page_detected=way)


class _Reader:
    """Reads the items on show as text, as a table's rows, or by their fields."""

    def __init__(self, call: Call, selector: str, table: bool, fields: Any) -> None:
        self._call, self._selector = call, selector
        self._schema = schemas.parse(fields) if isinstance(fields, dict) else None
        self._names = fields if isinstance(fields, list) else None
        self.is_table = table or self._names is not None
        self.columns: dict[str, None] = dict.fromkeys(self._schema or ())
        self.missing: str | None = None

    async def read(self) -> list[Item]:
        call, selector, schema = self._call, self._selector, self._schema
        if not self.is_table:
            found = await ask_matches(call, selector, lambda agent: agent.listedItems(schema))
            values = [value for _, value in found]
            values = await typed_records(call, values, schema) if schema else values
            return [Item(key, value) for (key, _), value in zip(found, values, strict=True)]
        most, names = _RECORD_LIMITS[1], self._names
        table = await read_table(
            call,
            selector,
            lambda agent: agent.readItems(most, names) if names else agent.readTable(most),
        )
        if not table:
            message = f"{selector!r} matches several tables."
            raise BrowserError(
                "ambiguous_selector", message, "smart.detect_tables() tells them apart."
            )
        self.columns |= dict.fromkeys(table["columns"])
        self.missing = self.missing or (None if table["missing"] == "list" else missing_part(table))
        rows = table["rows"]
        is_notice = len(rows) == 1 and len(rows[0]) > 1 and len({*map(str, rows[0])}) == 1
        return [] if is_notice else [*map(Item.of, records(table))]  # As "No results", across it.


@command(
    "paginate",
    smart="paginate",
    acts=True,
    reads=True,
    effect="changes",
    keywords="collect export every all pages results scrape next loop rows records csv more "
    "infinite scroll",
    example='smart.paginate("table", table=True, path="rows.csv", max_pages=1)["items"]',
)
async def paginate(
    call: Call,
    selector: str,
    max_pages: Count | None = None,
    max_items: Count | None = None,
    table: bool = False,
    fields: dict[str, Any] | Names | None = None,
    columns: Names | None = None,
    path: str | None = None,
) -> Outcome:
    """Collect a list's `items` through Next, "load more" and endless scrolling.

    With `table`, each is a row as from extract_table. With `fields`, as in extract_data, each match
    gives a record. `columns` chooses among their keys, and `path` writes a .csv, .tsv or .json file
    as it goes. These go on for up to 1,000 pages. Otherwise the items are the text of the matches,
    from 5 pages and 100 items by default. `stopped` is last_page, loop, max_pages, max_items,
    error or unsure. `has_more` says whether that cut it short, and is None if that is not known.
    """
    are_records = table or fields is not None
    if (table and isinstance(fields, dict)) or (columns and not are_records):
        message = "Give table=True or fields, and columns only with one of them."
        raise BrowserError("invalid_argument", message, "For a table, choose with columns=[...].")
    limits = _RECORD_LIMITS if are_records or path else _TEXT_LIMITS
    most_pages, most_items = max_pages or limits[0], max_items or limits[1]
    write = table_writer(path) if path else None
    file = await call.file_to_write(path, "", "") if path else None
    reader = _Reader(call, selector, table, fields)
    walk, write_at = Walk(call, selector, reader.read, reader.is_table), 0.0
    items = walk.collected.items
    await ask_matches(call, selector, lambda agent: agent.drawsPart(True))  # Waits for the list.

    def chosen() -> tuple[list[str], list[Any]]:
        values = [each.value for each in items[:most_items]]
        if not are_records:
            return ["text"], values
        names = [
            name if name in reader.columns else one_of("column", name, reader.columns)
            for name in columns or reader.columns
        ]
        return names, [{name: each.get(name, "") for name in names} for each in values]

    def save() -> None:
        if write and file:
            names, rows = chosen()
            rows = rows if are_records else [{"text": each} for each in rows]
            write(file, *call.shared.secrets.redact([names, rows]))

    def limit() -> str:
        if len(items) >= most_items:
            return "max_items"
        return "max_pages" if walk.pages >= most_pages else ""

    has_begun, unloaded = False, unloaded_data(call, is_empty=False)
    refused = unloaded_data(call, is_empty=True)
    try:
        async with contextlib.aclosing(walk.steps(limit)) as steps:
            async for _ in steps:
                has_begun = has_begun or bool(chosen())  # An unknown column fails at once.
                if (began := time.monotonic()) >= write_at:
                    save()
                    write_at = began + (time.monotonic() - began) / _WRITING_SHARE
    except BrowserError as error:
        if not has_begun or call.tab.closed:
            raise
        walk.fail(error.message)
    finally:
        if has_begun:
            save()
    if missing := reader.missing or unloaded or (not items and refused):
        walk.fail(missing)
    stopped = "max_items" if len(items) > most_items else walk.stopped
    if stopped.startswith("max"):
        call.tab.warn(f"There is more, but {stopped} was reached.")
    rows = chosen()[1]
    return call.joined(
        items=rows,
        pages=walk.pages,
        total_items=len(rows),
        has_more=None if stopped == "unsure" else stopped not in ("last_page", "loop"),
        stopped=stopped,
        **({"path": str(file)} if file else {}),
    ) | {"changes": ""}
