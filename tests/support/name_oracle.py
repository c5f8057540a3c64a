"""Compares the names that snapshots give with those of Chromium's own accessibility tree."""

import json
import re
from dataclasses import dataclass, field

from tabkernel_bridge.browser.frames import if_possible

# Chromium's words. It has roles of its own for a summary and for some inputs.
_CONTROLS = re.compile(
    r"button|link|textbox|searchbox|checkbox|radio|combobox|listbox|option|menuitem\w*|slider|"
    r"spinbutton|switch|tab|treeitem|DisclosureTriangle\w*|ColorWell|Date|DateTime|InputTime"
)
_ICON_GLYPHS = re.compile("[\ue000-\uf8ff\U000f0000-\U0010ffff]")
_OUR_NAME = """async (element) => {
  const handle = agent.handleOf(element);
  const { value } = JSON.parse(await agent.call("outline", `[${handle}, true]`));
  if (!element.isConnected) return "";  // The page has drawn it anew meanwhile.
  const row = value.find((each) => each[4] === handle);
  return JSON.stringify([row ? row[2] : null, element.outerHTML.slice(0, 300)]);
}"""


@dataclass(frozen=True)
class Named:
    """`ours` is None if a snapshot has no line for the control."""

    role: str
    chromium: str
    ours: str | None
    html: str


@dataclass
class Comparison:
    agreements: list[Named] = field(default_factory=list)
    differences: list[Named] = field(default_factory=list)


def _plain(name):
    """We leave the glyphs of icon fonts out on purpose."""
    return " ".join(_ICON_GLYPHS.sub("", name).split())


async def compare_names(tab, roles=_CONTROLS):
    """For each control that Chromium names, in every frame of the tab."""
    comparison = Comparison()
    for frame in list(tab.main.walk()):
        for each in await if_possible(_named_in(frame, roles)) or ():
            agrees = each.ours == each.chromium
            (comparison.agreements if agrees else comparison.differences).append(each)
    return comparison


async def _named_in(frame, roles):
    document = frame.current()
    tree = await document.send("Accessibility.getFullAXTree", {"frameId": frame.id})
    await document.send("Accessibility.disable", {})
    # This lacks the browser's own parts, such as a date field's segments, which no script can see.
    dom = await document.send("DOMSnapshot.captureSnapshot", {"computedStyles": []})
    in_page = {id for each in dom["documents"] for id in each["nodes"]["backendNodeId"]}
    found = []
    for node in tree["nodes"]:
        role, name = node["role"]["value"], _plain(node.get("name", {}).get("value", ""))
        id = node.get("backendDOMNodeId")
        if node["ignored"] or not (name and roles.fullmatch(role) and id in in_page):
            continue
        if answer := await if_possible(document.run_on_node(_OUR_NAME, id)):
            found.append(Named(role, name, *json.loads(answer)))
    return found
