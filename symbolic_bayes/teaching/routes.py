"""How the error in several dimensions was found, told from the route that the solver took."""

from collections.abc import Iterator
from typing import Any

import sympy
from sympy import Float, MatrixSymbol, Symbol

from ..errors import NoClosedForm, Undecided
from ..multivariate.lattice import Lattice
from ..multivariate.line import Line
from ..multivariate.pairs.pair import Pair
from ..multivariate.plane.polygons import Polygons
from ..multivariate.rule import Constant
from ..problem import Problem
from ..symbolic.quantities import log, to_expr
from ..univariate.solution import Solution
from .masses import chances
from .model import Block, Formula, Step, Table, say
from .notation import ERROR, Notation, abridged, glossary, is_closed, listed, valued
from .statement import described

DIGITS = 10
TOLERANCE = 5e-4  # the standard error of the simulated check


def error_steps(problem: Problem, names: Notation) -> Iterator[Step]:
    """Yield the method, the error and a check by simulation."""
    task = "Find the chance of naming a wrong class."
    try:
        groups = problem.solution.groups
        group = max(groups, key=lambda group: len(group.members))
        method = list(_method(group.formula_route, [names.index(i) for i in group.members], names))
        error = problem.error
        value = None if problem.parameters else problem.error_value(DIGITS)
    except (NoClosedForm, Undecided) as reason:
        if problem.parameters:
            yield Step("The error", [f"There is no formula: {reason}."])
            return
        words = "These classes reduce to no line or plane, so the error is estimated by simulation."
        yield Step("The error", [words, *_simulated(problem)[1]], task)
        return
    if len(groups) > 1:
        method.insert(
            0, "Classes that lie on different flats are never confused, so each flat is taken alone."
        )
    yield Step("The route to the error", method, "Reduce the error to as few dimensions as you can.")
    chain = ["=", error] if is_closed(error, 120) or value is None else []
    chain += [] if value is None or error.is_Integer else ["≈", value]
    few = value is not None and len(problem.labels) <= 4 and not names.has_costs
    table = ["Weigh each class's chance of a mistake by its prior.", chances(problem, names)] if few else []
    yield Step(
        "The error", [*table, Formula(ERROR, *chain), *glossary([error] if chain[0] == "=" else [])], task
    )
    if value is not None:
        estimate, blocks = _simulated(problem)
        if abs(estimate.value - value) <= 5 * estimate.standard_error + 1e-9 * value:
            verdict = "The two agree."
        else:
            verdict = (
                "So small an error is beyond the simulation." if value < TOLERANCE else "The two DISAGREE."
            )
        yield Step(
            "A check",
            ["Estimate the error by simulation, which uses none of the above.", *blocks, verdict],
            "Check your answer by simulation.",
        )


def _simulated(problem: Problem) -> tuple[Any, list[Block]]:
    estimate = problem.error_estimate(TOLERANCE)
    spread = ["with standard error ", Float(estimate.standard_error, 2)]
    return estimate, [Formula(ERROR, "≈", Float(estimate.value, 5), where=spread)]


def _method(route: Any, indices: list[Any], names: Notation) -> Iterator[Block]:
    if isinstance(route, Pair):
        yield from _pair(route, indices, names)
    elif isinstance(route, Line):
        yield from _line(route, indices, names)
    elif isinstance(route, Constant):
        yield "The classes have one law, so one decision is best everywhere."
    elif isinstance(route, Lattice):
        yield "Add the probabilities of the points that each decision takes."
    else:
        if len(names.setting.variables) > 2:
            yield "The classes differ only within a plane, so project on it; nothing is lost."
        yield (
            (
                "In coordinates that make the shared covariance the identity, each region is a polygon. "
                "The normal mass beyond a side of a polygon is a difference of values of Owen's T "
                "function."
            )
            if isinstance(route, Polygons)
            else (
                "Along a straight line the problem has one dimension, so its boundaries and masses can "
                "be found. Integrate the mass that is lost on each line across a family of parallel "
                "lines."
            )
        )


def _pair(route: Pair, indices: list[Any], names: Notation) -> Iterator[Block]:
    first, second = indices
    ratio, size = names.letter("L"), route.classes[0].dimension
    yield "Whatever the priors and the costs, the rule depends only on the log likelihood ratio."
    yield Formula(
        ratio, "=", sympy.log(names.function("f", second) / names.function("f", first), evaluate=False)
    )
    if cuts := [to_expr(log(band.high)) for band in route.bands[:-1]]:
        yield ["The decision changes where ", ratio, " passes ", *listed(cuts), "."]
    if route.distance is not None:
        delta, gap = (
            Symbol("Delta"),
            MatrixSymbol(f"mu_{second}", size, 1) - MatrixSymbol(f"mu_{first}", size, 1),
        )
        form = sympy.MatMul(sympy.Transpose(gap), MatrixSymbol("Sigma", size, size).I, gap)
        yield say(
            "It is linear in the point, and so normal, with variance %s. Its mean is %s under class "
            f"{first} and %s under class {second}. Here %s is the Mahalanobis distance.",
            delta**2,
            -(delta**2) / 2,
            delta**2 / 2,
            delta,
        )
        yield Formula(delta**2, "=", form)
        yield valued(delta, route.distance)
        return
    if names.setting.free_symbols:
        return
    k, z = Symbol("k"), Symbol("z_k")
    total = sympy.Sum(Symbol("w_k") * z**2 + Symbol("b_k") * z, (k, 1, size))
    yield [
        "Diagonalise both covariances at once. Under either class, with independent standard normal ",
        z,
        ":",
    ]
    yield Formula(ratio, "=", [Symbol("c"), total])
    (*ours, offset), (*theirs, other) = route.terms(0), route.terms(1)
    columns = [*ours, *theirs]
    header = [
        k,
        *([letter, f" under {index}"] for index in indices for letter in (Symbol("w_k"), Symbol("b_k"))),
    ]
    yield Table(
        header, abridged(size, lambda row: [str(row + 1), *(_rounded(column[row]) for column in columns)])
    )
    yield [
        Symbol("c"),
        " is ",
        _rounded(offset),
        f" under class {first}, and ",
        _rounded(other),
        f" under class {second}. This is a generalised chi-square law. Its tails come from its "
        "moment generating function, by one contour integral.",
    ]


def _rounded(number: float) -> sympy.Expr:
    return Float(number, 6) if abs(number) > 1e-14 else sympy.S.Zero


def _line(route: Line, indices: list[Any], names: Notation) -> Iterator[Block]:
    t = names.letter("t")
    radial = "distance" in route.name
    what = (
        "the squared Mahalanobis distance from the common mean"
        if radial
        else "the projection on one direction"
    )
    yield [
        "One statistic ",
        t,
        f" holds all that tells the classes apart: {what}. That leaves a problem on the line.",
    ]
    yield Table(
        ["class", ["law of ", t]],
        abridged(len(indices), lambda i: [str(indices[i]), described(route.classes[i])]),
    )
    if isinstance(route.solution, Solution) and (points := route.solution.boundaries):
        yield "The decision changes at these values."
        yield from (valued(Symbol(f"{t}_{k}"), point) for k, point in enumerate(points[:6], 1))
