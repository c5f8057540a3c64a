"""A cell's whole result as one reply that is safe to put into a conversation."""

from collections import deque
from typing import Literal

from tabkernel.protocol import CellReply, Image
from tabkernel.session.cell import Shown
from tabkernel.session.replies import images
from tabkernel.session.replies.kept_replies import KeptReplies
from tabkernel.session.replies.report import Report, Sink
from tabkernel.untrusted_text import fenced, printable
from tabkernel_bridge.core.errors import BrowserError

MAX_CHARACTERS = 20_000
_ERROR_CHARACTERS = 7000
_FRAMING_CHARACTERS = 250


class Reply(Sink):
    def __init__(self, kept: KeptReplies) -> None:
        self._kept = kept
        self._text: list[str] = []
        self._images: deque[str] = deque(maxlen=images.MOST_PER_REPLY)
        self._image_count = 0

    def stream(self, name: Literal["stdout", "stderr"], text: str) -> None:
        self._text.append(text)

    def display(self, shown: Shown) -> None:
        if shown.text:
            mid_line = self._text and not self._text[-1].endswith("\n")
            self._text.append("\n" * bool(mid_line) + shown.text + "\n")
        new = [data for data in shown.images if data not in self._images]
        self._images += new
        self._image_count += len(new)

    def finish(self, report: Report) -> CellReply:
        if report.value:
            self.display(report.value)
        output = report.redact(printable("".join(self._text))).removesuffix("\n")
        pictures = [images.fitted(data, len(self._images)) for data in self._images]
        ours = [report.trusted()[:3000], *self._image_notes([scale for _, scale in pictures])]
        ending = report.untrusted()
        room = MAX_CHARACTERS - _FRAMING_CHARACTERS - sum(map(len, ours))
        if len(output) + len(ending) > room:
            ours.append(self._keep_whole("\n".join(filter(None, [output, ending]))))
            room -= len(ours[-1])
            ending = _head_and_tail(ending, max(_ERROR_CHARACTERS, room - len(output)))
            output = _head_and_tail(output, room - len(ending))
        theirs = "\n".join(filter(None, [output, ending]))
        text = "\n".join(
            filter(None, [fenced(theirs) if theirs and report.saw_pages else theirs, *ours])
        )
        return report.reply(
            text=text or ("" if pictures else "Done. The cell printed nothing and has no value."),
            images=[Image(data=data, type=images.media_type(data)) for data, _ in pictures],
        )

    def _image_notes(self, scales: list[float]) -> list[str]:
        notes = [
            f"Note: Image {number} is scaled to {scale:.0%}, so its pixels are not click points."
            for number, scale in enumerate(scales, 1)
            if scale < 1
        ]
        if self._image_count > len(scales):
            notes.append(
                f"Note: Only the last {len(scales)} of {self._image_count} images are shown."
            )
        return notes

    def _keep_whole(self, text: str) -> str:
        try:
            path = self._kept.keep(text)
        except (OSError, BrowserError) as error:
            return f"Note: The text was cut, and the whole could not be saved: {error}."
        return f"Note: The text was cut. All {len(text):,} characters are in {path}, for open()."


class WholeReply(Reply):
    """For the Python API: nothing is cut or fenced, and the value is data."""

    data_wanted = "whole"

    def finish(self, report: Report) -> CellReply:
        output = "".join(self._text)
        if report.value:
            self.display(report.value)
        parts = ["".join(self._text).removesuffix("\n"), report.untrusted(), report.trusted()]
        return report.reply(
            text=printable("\n".join(filter(None, parts))),
            output=output,
            value=report.value.data if report.value else "null",
            images=[Image(data=data, type=images.media_type(data)) for data in self._images],
        )


def _head_and_tail(text: str, length: int) -> str:
    if len(text) <= length:
        return text
    half = length // 2 - 25
    return f"{text[:half]}\n... {len(text) - 2 * half:,} characters cut ...\n{text[-half:]}"
