"""Checks Markdown by rendering it again, with another library."""

import difflib
import re

from bs4 import BeautifulSoup
from markdown_it import MarkdownIt


def rendered(markdown):
    html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(markdown)
    return BeautifulSoup(html, "lxml")


async def changed_text(page, target):
    """Its Markdown, and the runs of words and signs that were lost from the page's text or added."""
    markdown = await page.send("get_markdown", selector=target)
    texts = await page.read(target), rendered(markdown).get_text()
    shown, kept = (re.findall(r"\w+|\S", each.replace("\u200b", "")) for each in texts)
    steps = difflib.SequenceMatcher(None, shown, kept, autojunk=False).get_opcodes()
    changes = {("".join(shown[a:b]), "".join(kept[c:d])) for kind, a, b, c, d in steps}
    return markdown, {(lost, added) for lost, added in changes if lost != added}
