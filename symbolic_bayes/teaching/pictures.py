"""The picture in a handout."""

from collections.abc import Iterator

import sympy

from .._documents import Cell, Picture, plain
from ..plots.drawing import Drawing
from ..plots.scene import Scene
from ..problem import Problem
from .notation import Notation

MAX_CLASSES = 12  # that a picture of this size tells apart


def picture_of(problem: Problem, names: Notation, caption: str = "") -> Iterator[Picture]:
    """Yield the picture of a problem on the line or in the plane, in a derivation's own names."""
    count = len(problem.labels)
    if not problem.parameters and len(problem.variables) <= 2 and count <= MAX_CLASSES:
        numbers = [names.subscript(index) for index in range(count)] if names.numbered else None
        yield Drawing(Scene(problem, None, caption, numbers, names.boundary_stem))


def in_greek(cell: Cell) -> str:
    """Return a cell as a line of a picture's title, with mu_1 as μ₁."""
    return plain(
        cell, lambda part: sympy.pretty(part, use_unicode=True) if part.is_Symbol else plain(part)
    )
