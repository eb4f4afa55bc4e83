"""The picture in a handout."""

from collections.abc import Iterator

from .._documents import Picture
from ..plots.drawing import Drawing
from ..plots.scene import Scene
from ..problem import Problem
from .notation import Notation

MAX_CLASSES = 12  # that a picture of this size tells apart


def picture_of(problem: Problem, names: Notation) -> Iterator[Picture]:
    """Yield the picture of a problem on the line or in the plane, in a derivation's own names."""
    count = len(problem.labels)
    if not problem.parameters and len(problem.variables) <= 2 and count <= MAX_CLASSES:
        numbers = [names.index(place) for place in range(count)] if names.numbered else None
        yield Drawing(Scene(problem, numbers=numbers, boundary_stem=names.boundary_stem))
