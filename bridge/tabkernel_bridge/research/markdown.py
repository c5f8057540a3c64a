"""HTML as GitHub's Markdown, by markdownify, corrected where that would change the meaning."""

import re
from copy import copy
from typing import Any

from bs4 import BeautifulSoup, Tag
from markdownify import MarkdownConverter

_TASK = re.compile(r"^([ >]*(?:-|\d+\.) )([☑☐]) +", re.MULTILINE)
_MOST_SPANNED = 100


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


class _Converter(MarkdownConverter):
    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        text = re.sub(r"(?<!\\)\|", r"\\|", text)  # In code and addresses, which are not escaped.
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
    if not is_main_content:
        from readability import Document

        html = Document(html).summary(html_partial=True)
    soup = BeautifulSoup(html, "lxml")
    for table in soup.select("table:has([rowspan])"):
        _repeat_spanning_cells(table)
    options: dict[str, Any] = {"heading_style": "ATX", "bullets": "-", "table_infer_header": True}
    options |= {"escape_misc": True, "sub_symbol": "<sub>", "sup_symbol": "<sup>"}
    text = str(_Converter(**options).convert_soup(soup)).strip()
    return _TASK.sub(lambda task: f"{task[1]}[{'x' if task[2] == '☑' else ' '}] ", text)
