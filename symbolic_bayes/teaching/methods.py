"""How the error in several dimensions was found, told from the method that the solver took."""

from collections.abc import Iterator
from typing import Any

import sympy
from sympy import Float, MatrixSymbol, Symbol

from .._documents import Block, Formula, Table, abridged, listed, say
from .._documents.summary import has_digits
from .._exact.quantities import log, to_expr
from .._solvers.line.solution import Solution
from .._solvers.space.methods.constant import Constant
from .._solvers.space.methods.discrete_sum import DiscreteSum
from .._solvers.space.methods.line import Line
from .._solvers.space.methods.pairs.pair import Pair
from .._solvers.space.methods.plane.polygons import Polygons
from ..errors import NoClosedForm, Undecided
from ..problem import Problem
from .checks import TOLERANCE, estimated, simulated_check
from .lesson import Step
from .masses import chances
from .notation import ERROR, Notation, glossary, is_closed, valued
from .statement import described

DIGITS = 10
TASK = "Find the chance of naming a wrong class."


def error_steps(problem: Problem, names: Notation) -> Iterator[Step]:
    """Yield the method, the error and a check by simulation."""
    if not problem.parameters and not has_digits(problem):
        yield _estimate(problem)
        return
    try:
        groups = problem.solution.groups
        group = max(groups, key=lambda group: len(group.members))
        method = list(_method(group.formula_method, [names.index(i) for i in group.members], names))
        error = problem.error if problem.parameters or problem.solution.has_short_formula else None
        value = None if problem.parameters else problem.error_value(DIGITS)
    except (NoClosedForm, Undecided) as reason:
        refusal = Step("The error", [f"There is no formula: {reason}."])
        yield refusal if problem.parameters else _estimate(problem)
        return
    if len(groups) > 1:
        method.insert(
            0, "Classes on different flats are never confused, so each flat is taken alone."
        )
    yield Step(
        "The route to the error", method, "Reduce the error to as few dimensions as you can."
    )
    forms = [error] if error is not None and (value is None or is_closed(error, 120)) else []
    chain = ["=", error] if forms else []
    chain += [] if value is None or error in (0, 1) else ["≈", value]
    few = value is not None and len(problem.labels) <= 4 and not names.has_costs
    table = (
        ["Weigh each class's chance of a mistake by its prior.", chances(problem, names)]
        if few
        else []
    )
    yield Step("The error", [*table, Formula(ERROR, *chain), *glossary(forms)], TASK)
    if value is not None:
        words = "Estimate the error by simulation, which uses none of the above."
        yield simulated_check(words, float(value), *problem.error_estimate(TOLERANCE))


def _estimate(problem: Problem) -> Step:
    words = (
        "These classes have no quick method to the digits, so the error is estimated by simulation."
    )
    return Step("The error", [words, estimated(*problem.error_estimate(TOLERANCE))], TASK)


def _method(method: Any, indices: list[Any], names: Notation) -> Iterator[Block]:
    if isinstance(method, Pair):
        yield from _pair(method, indices, names)
    elif isinstance(method, Line):
        yield from _line(method, indices, names)
    elif isinstance(method, Constant):
        same = "The classes have one law" if len(indices) > 1 else "A class is alone on its flat"
        yield f"{same}, so one decision is best throughout."
    elif isinstance(method, DiscreteSum):
        yield "Add the probabilities of the points that each decision takes."
    else:
        if len(names.spec.variables) > 2:
            yield "The classes differ only within a plane, so project on it; nothing is lost."
        if isinstance(method, Polygons):
            yield (
                "In coordinates that make the shared covariance the identity, each region is a polygon. The "
                "normal mass beyond a side of a polygon is a difference of values of Owen's T function."
            )
        else:
            yield (
                "Along a straight line the problem has one dimension, so its boundaries and masses can be "
                "found. Integrate the mass that is lost on each line across a family of parallel lines."
            )


def _pair(method: Pair, indices: list[Any], names: Notation) -> Iterator[Block]:
    first, second = indices
    ratio = names.letter("L")
    quotient = names.function("f", second) / names.function("f", first)
    yield "Whatever the priors and the costs, the rule depends only on the log likelihood ratio."
    yield Formula(ratio, "=", sympy.log(quotient, evaluate=False))
    if cuts := [to_expr(log(band.high)) for band in method.bands[:-1]]:
        yield say("The decision changes where %s passes %s.", ratio, listed(cuts))
    yield from ratio_law(method, ratio, indices, names)


def ratio_law(
    method: Pair, ratio: sympy.Expr, indices: list[Any], names: Notation
) -> Iterator[Block]:
    """Yield the law of the log likelihood ``ratio`` of two normal classes, under each of them."""
    (first, second), size = indices, method.classes[0].dimension
    under = f"%s under class {first}, and %s under class {second}"
    if method.distance is not None:
        delta = Symbol("Delta")
        gap = MatrixSymbol(f"mu_{second}", size, 1) - MatrixSymbol(f"mu_{first}", size, 1)
        words = f"%s is linear in the point, and so normal, with variance %s. Its mean is {under}. "
        yield say(
            f"{words}Here %s is the Mahalanobis distance.",
            ratio,
            delta**2,
            -(delta**2) / 2,
            delta**2 / 2,
            delta,
        )
        yield Formula(
            delta**2,
            "=",
            sympy.MatMul(sympy.Transpose(gap), MatrixSymbol("Sigma", size, size).I, gap),
        )
        yield valued(delta, method.distance)
    elif not names.spec.free_symbols:
        j, z, w, b, c = sympy.symbols("j z_j w_j b_j c")
        (*ours, offset), (*theirs, other) = method.terms(0), method.terms(1)
        header = [j, *([letter, f" under {index}"] for index in indices for letter in (w, b))]
        rows = abridged(
            size, lambda row: [str(row + 1), *(_rounded(each[row]) for each in ours + theirs)]
        )
        yield say(
            "Diagonalise both covariances at once. Under either class, with independent standard normal %s:",
            z,
        )
        yield Formula(ratio, "=", [c, sympy.Sum(w * z**2 + b * z, (j, 1, size))])
        yield Table(header, rows)
        yield say(
            f"%s is {under}. This is a generalised chi-square law. Its tails come from its moment generating "
            "function, by one contour integral.",
            *(c, _rounded(offset), _rounded(other)),
        )


def _rounded(number: float) -> sympy.Expr:
    return Float(number, 6) if abs(number) > 1e-14 else sympy.S.Zero


def _line(method: Line, indices: list[Any], names: Notation) -> Iterator[Block]:
    t = names.letter("t")
    radial = "distance" in method.name
    what = (
        "the squared Mahalanobis distance from the common mean"
        if radial
        else "the projection on one direction"
    )
    yield say(
        f"One statistic %s holds all that tells the classes apart: {what}. Classify by it.", t
    )
    rows = abridged(len(indices), lambda i: [str(indices[i]), described(method.classes[i])])
    yield Table(["class", ["law of ", t]], rows)
    if isinstance(method.solution, Solution) and (points := method.solution.boundaries):
        yield "The decision changes at these values."
        yield from (valued(Symbol(f"{t}_{k}"), point) for k, point in enumerate(points[:6], 1))
