"""HTML as GitHub's Markdown, by markdownify, corrected where that would change the meaning."""

import re
from copy import copy
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

_TASK = re.compile(r"^([ >]*(?:-|\d+\.) )([☑☐]) +", re.MULTILINE)
_MARKUP = re.compile(r"[*_`]|\\(?=\W|$)|<(?=[A-Za-z/!?]|$)|&(?=#?\w+;)|\](?=[(:\[])|~(?=~)")
_STARTS_A_BLOCK = re.compile(
    r"^(\s*(?:\d{1,9}(?=[.)](?:\s|$))|(?=>|(?:#{1,6}|[-+]|[-=]{3,})(?:\s|$))))"
)
_MOST_SPANNED = 100
_DATA = "table, pre"
_LEAST_KEPT = 0.8


def _span(cell: Tag, name: str) -> int:
    given = str(cell.get(name, ""))
    return min(max(int(given), 1), _MOST_SPANNED) if given.isdecimal() else 1


def _repeat_spanning_cells(table: Tag) -> None:
    """Otherwise the cells beside one that spans rows would slip into its column."""
    spanning: dict[int, tuple[Tag, int]] = {}  # By column, with the row before which it ends.
    for number, row in enumerate(table.find_all("tr")):
        own, column = row.find_all(["td", "th"], recursive=False)[::-1], 0
        while own or spanning.get(column, (None, 0))[1] > number:
            above, end = spanning.get(column, (None, 0))
            cell = copy(above) if above and end > number else own.pop().extract()
            if end <= number:
                spanning[column] = cell, number + _span(cell, "rowspan")
            row.append(cell)
            column += _span(cell, "colspan")


def _widen_header(table: Tag, soup: BeautifulSoup) -> None:
    """Cells beyond the header's last would not be shown."""
    rows = table.find_all("tr")
    widths = [sum(_span(cell, "colspan") for cell in row.find_all(["td", "th"])) for row in rows]
    for _ in range(max(widths) - widths[0] if rows else 0):
        rows[0].append(soup.new_tag("th"))


def _main_part(whole: BeautifulSoup) -> BeautifulSoup:
    """Readability's choice, unless that loses tables, code or much of the text."""
    from readability import Document

    part = BeautifulSoup(Document(str(whole)).summary(html_partial=True), "lxml")
    has_data = len(part.select(_DATA)) == len(whole.select(_DATA))
    is_most = len(part.get_text(strip=True)) >= _LEAST_KEPT * len(whole.get_text(strip=True))
    return part if has_data and is_most else whole


class _Converter(MarkdownConverter):
    def escape(self, text: str, parent_tags: set[str]) -> str:
        """Its own `escape_misc` would also spoil plain words, such as C++ and AT&T."""
        escaped = _MARKUP.sub(r"\\\g<0>", text)
        return _STARTS_A_BLOCK.sub(r"\1\\", escaped)

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        text = text.replace("|", r"\|")
        return str(super().convert_td(el, text, parent_tags))  # type: ignore[misc]

    convert_th = convert_td

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        lines = text.strip("\n").split("\n")
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        if "_inline" in parent_tags:
            return "<br>".join(f"{fence} {line} {fence}" for line in lines if line.strip())
        language = re.sub(r"[^\w+#-]", "", str(el.get("lang", "")))
        return "\n".join(["\n", fence + language, *lines, fence, "\n"]) if text.strip() else ""

    def convert_dd(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """GitHub has no definition lists, and would take their indented lines for code."""
        return str(self.convert_div(el, text, parent_tags))  # type: ignore[attr-defined]


def as_markdown(html: str, is_main_content: bool) -> str:
    soup = BeautifulSoup(html, "lxml")
    soup = soup if is_main_content else _main_part(soup)
    for table in soup.select("table"):
        if table.select_one("[rowspan]"):
            _repeat_spanning_cells(table)
        _widen_header(table, soup)
    options: dict[str, Any] = {"heading_style": "ATX", "bullets": "-", "table_infer_header": True}
    options |= {"sub_symbol": "<sub>", "sup_symbol": "<sup>"}
    text = str(_Converter(**options).convert_soup(soup)).strip()
    return _TASK.sub(lambda task: f"{task[1]}[{'x' if task[2] == '☑' else ' '}] ", text)
