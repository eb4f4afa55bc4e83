"""The picture of a result as a block of a document."""

import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING

from .._documents import Picture
from . import plot

if TYPE_CHECKING:
    from matplotlib.figure import Figure

SIZE = 6.4, 3.3  # inches: the width of a page's text
DOTS_AN_INCH = 110


@dataclass(frozen=True)
class Drawing(Picture):
    """What ``plot`` draws of a result. Matplotlib is loaded only when the picture is shown."""

    result: object

    @contextmanager
    def _figure(self) -> Iterator["Figure"]:
        from matplotlib.figure import Figure

        from .style import our_style

        with our_style(), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph .* missing")  # a label in another script
            figure = Figure(SIZE, layout="constrained")
            plot(self.result, figure.add_subplot())
            yield figure

    def png(self) -> bytes:
        file = io.BytesIO()
        with self._figure() as figure:
            figure.savefig(file, format="png", dpi=DOTS_AN_INCH, metadata={"Software": None})
        return file.getvalue()

    def tikz(self) -> str:
        from .tikz import tikz_of

        with self._figure() as figure:
            return tikz_of(figure)
