"""Picking from a list that a script draws, and reading what it has chosen."""

import re
import time
from dataclasses import dataclass, field
from typing import Self

from tabkernel_bridge.browser.frames import Element, if_possible
from tabkernel_bridge.calls.call import Call
from tabkernel_bridge.core.errors import BrowserError
from tabkernel_bridge.fields import text as texts
from tabkernel_bridge.fields.finding import inspect
from tabkernel_bridge.macros.parts import click, eventually, listing, ref
from tabkernel_bridge.page.action import Action
from tabkernel_bridge.page.locate import Obstacle
from tabkernel_bridge.scripts.shapes import (
    ChooserParts,
    Chosen,
    DrawnOption,
    NamedOption,
    OptionSearch,
)

_SECONDS_TO_SCAN = 20


def _folded(text: str) -> str:
    return " ".join(text.casefold().split())


def _has_phrase(text: str, phrase: str) -> bool:
    return bool(phrase and re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text))


@dataclass
class Chooser:
    """A drop-down, a list of suggestions or a list box, during one command."""

    call: Call
    control: Element
    parts: ChooserParts
    is_multiple: bool = False
    shown_before: list[str] = field(default_factory=list)
    searched: str = ""

    @classmethod
    async def at(cls, call: Call, element: Element) -> Self:
        parts = await element.agent.opener()
        chooser = cls(call, element.sibling(parts["field"]), parts)
        if not parts["is_open"]:
            await element.document.agent.noteShown()
        if held := await chooser._held():
            chooser.is_multiple, chooser.shown_before = held["is_multiple"], chooser._shown(held)
        return chooser

    async def _held(self) -> Chosen | None:
        """None once the widget has left the page, as a menu that navigates does."""
        tab = self.call.tab
        if tab.dialog or tab.closed or tab.main.navigation:
            return None
        handles = [self.parts[part] for part in ("field", "box", "select")]
        held = await if_possible(self.control.document.agent.chosen(handles))
        return held if held and held["is_there"] else None

    @staticmethod
    def _shown(held: Chosen) -> list[str]:
        return [each["text"] for each in held["shown"]] + [held["typed"]] * bool(held["typed"])

    async def _is_open(self) -> bool:
        tab = self.call.tab
        if tab.dialog or tab.closed or tab.main.navigation:
            return False
        return bool(await if_possible(self.control.agent.isListOpen()))

    async def _open(self) -> None:
        if (
            self.parts["is_list"]
            or (await self.control.agent.opener())["is_open"]
            or await self._is_open()
        ):
            return
        await self.control.document.agent.noteShown()
        await self.call.passing_step("browser_click", ref(self.control))

    async def search(self, text: str) -> bool:
        """Type into the field that filters the list, if there is one."""
        if not (handle := await self.control.agent.searchField()):
            return False
        found = await inspect(self.control.sibling(handle), "The search field", None)
        async with Action(self.call) as action:
            await texts.focus(action, found, "all", leaves=False)
            await texts.replace_selection(self.call.tab, found, text)
            await action.settle(anyway=True)
        self.call.outcomes.append(action.outcome)
        self.searched = text
        return True

    async def _find(self, wanted: str, exact: bool) -> OptionSearch:
        """A part of an option's text counts only once the whole list has been seen."""
        found = await self.control.agent.findOption(wanted, exact)
        if not found["is_whole"] and found["scrolls"]:
            self.call.deadline.allow(_SECONDS_TO_SCAN)
            partial = await self.control.agent.scanList(wanted, exact, _SECONDS_TO_SCAN * 1000)
            self.call.deadline.allow(max(self.call.deadline.left, 1))
            found = await self.control.agent.findOption(wanted, exact)
            if len(partial) > 1:
                found |= {"option": None, "ambiguous": True, "labels": partial[:20]}
        return found

    async def option(self, wanted: str, exact: bool, may_search: bool = True) -> DrawnOption:
        """The option, drawn and ready to be clicked."""
        searches = [wanted, ""] if may_search else []

        async def attempt() -> DrawnOption:
            found = await self.control.agent.findOption(wanted, exact)
            if not found["is_whole"] and searches[:1] == [wanted]:
                searches[:] = searches[1:] if await self.search(wanted) else []
                self.call.deadline.restart()
            found = await self._find(wanted, exact)
            # The search may go by something other than the text, so the whole list gets a look.
            is_late = time.monotonic() > self.call.deadline.at - self.call.timeout / 2000
            if not (found["option"] or found["ambiguous"]) and searches and is_late:
                await self.search(searches.pop())
                found = await self._find(wanted, exact)
            if found["option"]:
                self.is_multiple |= found["is_multiple"]
                return found["option"]
            if not found["labels"]:
                raise Obstacle(
                    f"No option matches {wanted[:80]!r}"
                    if self.searched
                    else "No list of options opened"
                )
            count = "Several options match" if found["ambiguous"] else "No option matches"
            raise Obstacle(f"{count} {wanted[:80]!r}; there are {listing(found['labels'])}")

        remedy = "Give one of the options' texts, or look with smart.snapshot(full=True)."
        option = await eventually(self.call, attempt, remedy, "element_not_found")
        if option["disabled"]:
            message = f"The option {option['label']!r} is disabled."
            raise BrowserError("element_not_actionable", message, "Choose another option.")
        return option

    async def _already_holds(self, wanted: str) -> str | None:
        """Clicking a chosen option again may take it away, and many lists no longer offer it."""
        held = await self._held()
        if not held or not self.parts["holds_value"] or self.parts["is_list"]:
            return None
        shown = (
            held["listed"]
            if held["listed"] is not None
            else [each["text"] for each in held["shown"]]
        )
        return next((each for each in shown if _folded(each) == _folded(wanted)), None)

    async def _is_marked(self, option: DrawnOption) -> bool:
        """Some lists mark the option under the pointer as selected, so chips say more."""
        held = option["chosen"] and self.is_multiple and await self._held()
        if not held or held["listed"] is not None or any(e["remover"] for e in held["shown"]):
            return False
        shown = _folded(" ".join(self._shown(held)))  # The option, or a count.
        return (
            not option["highlighted"]
            or _folded(option["label"]) in shown
            or any(map(str.isdigit, shown))
        )

    async def choose(self, wanted: list[str], exact: bool, only: bool) -> list[str]:
        """Choose these options, and with `only` no others. Returns what the widget then holds."""
        options: list[NamedOption] = []
        try:
            for each in wanted:
                if label := await self._already_holds(each):
                    options.append({"label": label, "names": [label]})
                    continue
                await self._open()
                options.append(option := await self.option(each, exact))
                if not await self._is_marked(option):
                    await click(self.call, self.control.sibling(option["handle"]))
            if only:
                await self._drop_others(options)
        except BrowserError:
            await self._close()
            raise
        return await self.finish(options, only)

    async def _drop_others(self, options: list[NamedOption]) -> None:
        def is_other(text: str) -> bool:
            return not any(self._means(text, option) for option in options)

        while held := await self._held():
            chips = [each for each in held["shown"] if each["remover"] and is_other(each["text"])]
            if not chips:
                break
            await self._close()
            await click(self.call, self.control.sibling(chips[0]["remover"]))
            if held == await self._held():
                return
        if not (self.parts["is_list"] or (held and any(map(is_other, self._values(held))))):
            return
        await self._open()
        if self.searched:
            await self.search("")
        takes_many = self.is_multiple or len(options) != 1 or self.parts["is_list"]
        for each in await self.control.agent.markedOptions():
            if is_other(each["label"]) and (takes_many or each["ticked"]):
                await self._open()
                option = await self.option(each["label"], True, False)
                await click(self.call, self.control.sibling(option["handle"]))

    async def _close(self) -> None:
        """A list that stays open would cover the page. Escape is never sent to a closed one."""
        if not self.parts["is_list"] and await self._is_open():
            await self.call.passing_step("browser_press_key", "Escape")
            if await self._is_open():  # A click on an option has taken the focus from it.
                await self.control.agent.focusList()
                await self.call.step("browser_press_key", "Escape")

    def _means(self, shown: str, option: NamedOption) -> bool:
        names = [_folded(name) for name in option["names"] if name]
        if _folded(shown) in names:
            return True
        # The widget may word the choice in its own way, but then it has to have changed.
        return shown not in self.shown_before and any(
            _has_phrase(_folded(shown), name) or _has_phrase(name, _folded(shown))
            for name in names[:1]
        )

    def _values(self, held: Chosen) -> list[str]:
        if held["listed"] is not None:
            return list(held["listed"])
        chips = [each["text"] for each in held["shown"] if each["remover"]]
        shown = self._shown(held)
        return chips or (
            [part for each in shown for part in each.split(", ")] if self.is_multiple else shown
        )

    async def _folds_choices(self, options: list[NamedOption]) -> bool:
        """Whether a count, such as "+ 2", stands for some. Then only the open list tells."""
        held = await self._held()
        shown = self._shown(held) if held and held["listed"] is None else []
        is_missing = any(not any(self._means(each, o) for each in shown) for o in options)
        return is_missing and any(map(str.isdigit, "".join(shown)))

    async def finish(self, options: list[NamedOption], only: bool = False) -> list[str]:
        """Confirm and close the list, and compare what the widget holds with the options."""
        labels = [each["label"] for each in options]
        marked, ticked = None, []
        if is_folded := len(options) > 1 and await self._folds_choices(options):
            await self._open()
        if is_folded or self.parts["is_list"] or await self._is_open():
            marks = await self.control.agent.markedOptions()
            marked = [each["label"] for each in marks]
            ticked = [each["label"] for each in marks if each["ticked"]]
            if not self.parts["is_list"] and (
                button := await self.control.document.agent.confirmButton()
            ):
                await click(self.call, self.control.sibling(button))
            await self._close()
        if not (held := await self._held()):
            self.call.tab.warn(
                f"The choice of {listing(labels)} could not be checked, because the page changed."
            )
            return labels
        values = marked or [] if self.parts["is_list"] else self._values(held)

        def lacking(among: list[str]) -> list[str]:
            return [o["label"] for o in options if not any(self._means(each, o) for each in among)]

        if marked is not None and held["typed"] == self.searched and held["typed"] in values:
            values.remove(held["typed"])  # Our own search text, in a list that did not close.
        missing = lacking(values)
        if missing and held["listed"] is None and not self.parts["is_list"]:
            missing = lacking([*values, *(each["text"] for each in held["shown"])])
            self.is_multiple |= len(marked or ()) > 1
            if missing and self.is_multiple and marked:  # It shows a count, such as "3 selected".
                values, missing = marked, lacking(marked)
        if missing and (self.parts["holds_value"] or marked is not None):
            message = f"The list did not take {listing(missing)}. It shows {listing(values)}."
            remedy = "The page may have refused it. Look with smart.snapshot()."
            raise BrowserError("action_error", message, remedy, ref=self.control.ref)
        if missing:
            self.call.tab.warn(
                f"{listing(missing)} was clicked, but the menu shows no choice to check."
            )
        is_exact = (
            held["listed"] is not None
            or self.is_multiple
            or any(each["remover"] for each in held["shown"])
        )
        others = [
            each
            for each in (values if is_exact else ticked)
            if not missing and not any(self._means(each, o) for o in options)
        ]
        if others:
            self.call.tab.warn(
                f"Besides {listing(labels)}, the list holds {listing(others)}."
                + " Pass a list to have only those." * (not only)
            )
        return [*labels, *others]
