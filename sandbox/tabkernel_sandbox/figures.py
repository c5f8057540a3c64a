"""matplotlib's backend in a cell. A figure leaves as pixels, so the session decodes no image."""

import base64
import zlib
from typing import Any

from matplotlib import _pylab_helpers
from matplotlib.backend_bases import FigureManagerBase
from matplotlib.backends.backend_agg import FigureCanvasAgg

from tabkernel_sandbox import packages
from tabkernel_sandbox.output import Image


def picture(figure: Any) -> Image:
    """It also closes the figure, so that the end of the cell does not show it again."""
    _pylab_helpers.Gcf.destroy_fig(figure)
    pixels, (width, height) = FigureCanvasAgg(figure).print_to_buffer()  # type: ignore[no-untyped-call]
    data = f"pixels {width} {height} {base64.b64encode(zlib.compress(pixels, 1)).decode()}"
    return Image(data=data, width=width, height=height)


def show_open() -> None:
    for manager in _pylab_helpers.Gcf.get_all_fig_managers():
        packages.display(picture(manager.canvas.figure))


class _Manager(FigureManagerBase):
    def show(self) -> None:
        packages.display(picture(self.canvas.figure))

    @classmethod
    def pyplot_show(cls, *, block: bool | None = None) -> None:
        show_open()


class FigureCanvas(FigureCanvasAgg):
    manager_class = _Manager
