"""A Matplotlib renderer that writes TikZ, so that a handout holds its pictures in its one file.

Matplotlib's own PGF backend runs LaTeX to measure each text, which is slow and needs it installed.
"""

import re
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib.backend_bases import GraphicsContextBase, RendererBase
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.text import Text
from matplotlib.transforms import Transform
from matplotlib.typing import ColorType

from .._documents.latex import words

POINTS_AN_INCH = 72
FAR = 2000  # points; further coordinates are drawn in, as TeX has no length beyond 16,383
# A path may stray so many points from its vertices. The edge of an area hides under a line.
STROKE_TOLERANCE, FILL_TOLERANCE = 0.1, 0.5
_ANCHORS = {"left": (0.0, "base west"), "center": (0.5, "base"), "right": (1.0, "base east")}


def tikz_of(figure: Figure) -> str:
    """Return a figure as a ``tikzpicture``."""
    figure.set_dpi(POINTS_AN_INCH)
    figure.draw_without_rendering()
    figure.set_layout_engine("none")
    left, bottom, right, top = figure.get_tightbbox().padded(0.05).extents * POINTS_AN_INCH
    renderer = _Renderer(*figure.bbox.size)
    figure.patch.set_visible(False)
    figure.draw(renderer)
    lines = [
        r"\begin{tikzpicture}[x=1bp, y=1bp, line join=round, inner sep=0pt]",
        rf"\useasboundingbox {_point(left, bottom)} rectangle {_point(right, top)};",
        *renderer.lines,
        r"\end{tikzpicture}",
    ]
    return "\n".join(lines)


def _point(x: float, y: float) -> str:
    return f"({np.clip(x, -FAR, FAR):.1f},{np.clip(y, -FAR, FAR):.1f})"


def _colour(rgb: Sequence[float]) -> str:
    red, green, blue = (round(255 * part) for part in rgb[:3])
    return f"{{rgb,255:red,{red};green,{green};blue,{blue}}}"


def _text(text: str, has_math: bool) -> str:
    if len(text) == 1 and text.isalpha() and text.isascii():  # the name of a variable
        return f"${text}$"
    if not has_math:
        return words(text)
    pieces = re.split(r"(?<!\\)\$", text.replace(r"\mathdefault", ""))
    return "".join(
        f"${piece}$" if k % 2 else words(piece.replace(r"\$", "$"))
        for k, piece in enumerate(pieces)
    )


class _Renderer(RendererBase):
    """Matplotlib reduces markers, collections and contours to the two calls here."""

    def __init__(self, width: float, height: float) -> None:
        super().__init__()
        self.size = width, height
        self.lines: list[str] = []

    def flipy(self) -> bool:
        return False

    def get_canvas_width_height(self) -> tuple[float, float]:
        return self.size

    def draw_path(
        self,
        gc: GraphicsContextBase,
        path: Path,
        transform: Transform,
        rgbFace: ColorType | None = None,
    ) -> None:
        options = list(self._style(gc, None if rgbFace is None else np.asarray(rgbFace)))
        outline = " ".join(self._outline(path, transform, rgbFace is not None))
        if not options or " " not in outline:
            return
        command = rf"\path[{', '.join(options)}] {outline};"
        if (box := gc.get_clip_rectangle()) is not None:
            clip = rf"\clip {_point(*box.min)} rectangle {_point(*box.max)};"
            command = rf"\begin{{scope}}{clip}{command}\end{{scope}}"
        self.lines.append(command)

    def _style(self, gc: GraphicsContextBase, face: np.ndarray | None) -> Iterator[str]:
        if face is not None:
            opacity = gc.get_alpha() if gc.get_forced_alpha() or len(face) < 4 else face[3]
            if opacity:
                yield f"fill={_colour(face.tolist())}, fill opacity={opacity:.2f}"
        if gc.get_linewidth() and (rgba := gc.get_rgb())[3]:
            yield f"draw={_colour(rgba)}, draw opacity={rgba[3]:.2f}"
            yield f"line width={gc.get_linewidth():.2f}bp"
            if (dashes := gc.get_dashes()[1]) is not None:
                pairs = np.asarray(dashes, float).reshape(-1, 2)
                pattern = " ".join(f"on {on:.1f}bp off {off:.1f}bp" for on, off in pairs)
                yield f"dash pattern={pattern}"

    def _outline(self, path: Path, transform: Transform, is_filled: bool) -> Iterator[str]:
        path = Path(path.vertices, path.codes)
        path.simplify_threshold = FILL_TOLERANCE if is_filled else STROKE_TOLERANCE
        is_long = len(path) > 40  # the curves of a marker must be left as they are
        clip = None if is_filled or not is_long else (0, 0, *self.size)
        segments = path.iter_segments(transform, clip=clip, simplify=is_long, curves=not is_long)
        for count, (vertices, code) in enumerate(segments, 1):
            *controls, end = (_point(x, y) for x, y in np.reshape(vertices, (-1, 2)))
            if code == Path.MOVETO:
                yield end
            elif code == Path.CLOSEPOLY:
                yield "-- cycle"
            elif controls:
                yield f".. controls {' and '.join(controls)} .. {end}"
            else:
                yield f"--{end}" if count % 8 else f"--{end}\n"

    def draw_text(
        self,
        gc: GraphicsContextBase,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: bool | str = False,
        mtext: Text | None = None,
    ) -> None:
        """LaTeX's letters are narrower, so a text is held by the end at which it was aligned."""
        side = mtext.get_horizontalalignment() if mtext and not angle else "center"
        share, anchor = _ANCHORS[side]
        shift = share * self.get_text_width_height_descent(s, prop, bool(ismath))[0]
        at = _point(x + shift * np.cos(np.radians(angle)), y + shift * np.sin(np.radians(angle)))
        size = prop.get_size_in_points() * 11 / 12  # the text of a handout is in 11 points
        font = r"\normalsize" if size >= 10.5 else r"\footnotesize"
        options = f"anchor={anchor}, rotate={angle:g}, font={font}"
        self.lines.append(rf"\node[{options}] at {at} {{{_text(s, bool(ismath))}}};")
