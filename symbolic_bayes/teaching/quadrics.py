"""A boundary in several dimensions: its equation, its kind, and the form that shows its shape."""

from collections.abc import Iterator

import numpy as np
import sympy
from sympy import Expr, Float, Symbol

from .._documents import Block, Formula, listed, say
from .._documents.nodes import bracketed
from .._exact.logarithms import with_short_logarithms
from .._exact.tidying import tidy
from .._solvers.space.kinds import Kind
from .._solvers.space.quadrics import Quadric, quadric
from ..errors import InvalidInput, NoClosedForm
from .notation import ROUNDING, Notation, by_degree

MAX_AXES = 3  # that are defined one by one
DIGITS = 5  # of a rotation
PAIRS = (
    Kind.PARALLEL_LINES,
    Kind.PARALLEL_PLANES,
    Kind.PARALLEL_HYPERPLANES,
    Kind.INTERSECTING_LINES,
    Kind.INTERSECTING_PLANES,
    Kind.INTERSECTING_HYPERPLANES,
)


def shape_of(side: Expr, names: Notation) -> Iterator[Block]:
    """Yield what the boundary ``side`` = 0 is, and its plainest equation."""
    variables = names.spec.variables
    try:
        shape = quadric(side, variables)
    except InvalidInput:
        if len(variables) == 2 and not side.has(sympy.Piecewise):
            yield from _solved(side, variables)
        return
    except NoClosedForm:
        if sympy.total_degree(side, *variables) > 1:
            yield "What kind of quadric this is depends on the values of the symbols."
        else:
            yield "The equation has no quadratic term, so the boundary is flat."
        return
    kind = _with_article(shape.kind)
    if not any(shape.signature[:2]):
        yield f"The equation has no quadratic term, so the boundary is {kind}."
        yield from _solved(side, variables)
    elif len(variables) > MAX_AXES or shape.kind in (Kind.EMPTY, Kind.EVERYTHING):
        signs = zip(shape.signature, ("positive", "negative", "zero"))
        counts = listed([f"{count} {word}" for count, word in signs if count])
        yield say("The matrix of the quadratic terms has %s eigenvalues.", counts)
        yield f"The boundary is {kind}."
    else:
        if not shape.matrix.is_diagonal():
            yield from _rotated(shape, names)
        elif shape.centre is not None:
            yield from _completed(shape, list(shape.centre))
        else:
            yield from _solved(side, variables)
        if shape.matrix == shape.matrix[0, 0] * sympy.eye(len(variables)) and shape.remainder != 0:
            kind = "a circle" if len(variables) == 2 else "a sphere"
        yield f"So the boundary is {kind}."


def _with_article(kind: Kind) -> str:
    if kind in (Kind.EMPTY, Kind.EVERYTHING, Kind.TWO_POINTS):
        return str(kind)
    if kind in PAIRS:
        return f"a pair of {kind}"
    return f"{'an' if kind[0] in 'aeiou' else 'a'} {kind}"


def _solved(side: Expr, variables: tuple[Symbol, ...]) -> Iterator[Block]:
    """Solve for the last variable that enters linearly with a constant factor, if there is one."""
    if len(variables) > MAX_AXES:
        return
    for unknown in reversed(variables):
        slope = side.diff(unknown)
        if slope != 0 and not slope.has(*variables):
            terms = by_degree(sympy.expand_mul(-side.subs(unknown, 0) / slope), variables)
            proviso = [] if slope.is_nonzero else say(", where %s ≠ 0", tidy(slope))
            yield say("Solve for %s%s.", unknown, proviso)
            yield Formula(unknown, "=", [t if t.is_number else tidy(t) for t in terms])
            return


def _completed(shape: Quadric, centre: list[Expr]) -> Iterator[Block]:
    """Yield a quadric whose axes are those of the coordinates, as a sum of squares."""
    squares = [(x - start) ** 2 for x, start in zip(shape.variables, centre)]
    weights, right = list(shape.matrix.diagonal()), -shape.remainder
    unit = next(weight for weight in weights if weight != 0)
    yield "Complete the squares." if any(centre) else "Move the constant to the right."
    terms = [tidy(weight / unit) * square for weight, square in zip(weights, squares)]
    if right.is_number:
        constant = with_short_logarithms(sympy.expand_mul(right / unit))
    else:
        constant = tidy(right / unit)
    is_rough = constant.is_number and not constant.is_Rational
    yield Formula(terms, "=", constant, *(["≈", constant.evalf(DIGITS)] if is_rough else []))


def _rotated(shape: Quadric, names: Notation) -> Iterator[Block]:
    """Yield the principal axes of a quadric, and its equation in them."""
    yield "The quadratic terms have this matrix."
    yield Formula(names.letter("M"), "=", shape.matrix)
    if names.spec.free_symbols:
        return
    weights, axes, origin, slope = _principal_axes(shape)
    new = [names.letter(letter) for letter in "uvw"[: len(weights)]]
    origin_name = "vertex" if slope else "centre"
    point = sympy.Tuple(*(shape.centre if shape.centre is not None else map(_decimal, origin)))
    words = f"Measure %s along its unit eigenvectors, from the {origin_name} %s."
    yield say(words, listed(new), point)
    gaps = [bracketed([x, -start]) for x, start in zip(shape.variables, point)]
    for name, axis in zip(new, axes.T):
        yield Formula(name, "≈", [_decimal(part) * gap for part, gap in zip(axis, gaps)])
    scale = -slope or -float(shape.remainder) or 1.0
    right = new[-1] if slope else int(shape.remainder != 0)
    yield "In these coordinates the equation has no mixed term."
    yield Formula([_decimal(w / scale) * name**2 for w, name in zip(weights, new)], "≈", right)


def _principal_axes(shape: Quadric) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
    """Return the eigenvalues, the axes as columns, the origin, and the slope along the last axis.

    In those axes the equation is sum(eigenvalue u²) + slope (last u) + remainder = 0.
    """
    matrix, vector = np.array(shape.matrix, float), np.array(shape.vector, float).ravel()
    weights, axes = np.linalg.eigh(matrix)
    rank, order = sum(shape.signature[:2]), np.argsort(-np.abs(weights))
    weights, axes = weights[order], axes[:, order]
    weights[rank:] = 0
    axes[np.abs(axes) < ROUNDING] = 0
    axes *= np.sign(axes[np.abs(axes).argmax(axis=0), range(len(axes))])
    origin = -axes[:, :rank] @ (vector @ axes[:, :rank] / weights[:rank])
    if shape.centre is not None:
        return weights, axes, origin, 0.0
    outwards = axes[:, rank:] @ (vector @ axes[:, rank:])  # the linear term that no square absorbs
    length = float(np.linalg.norm(outwards))
    axes[:, -1] = outwards / length
    if len(axes) - rank == 2:
        axes[:, 1] = np.cross(axes[:, 2], axes[:, 0])
    height = origin @ matrix @ origin + 2 * vector @ origin + float(shape.constant)
    return weights, axes, origin - height / (2 * length) * axes[:, -1], 2 * length


def _decimal(number: float) -> Expr:
    return Float(number, DIGITS) if number else sympy.S.Zero
