"""How the error in several dimensions was found, told from the method that the solver took.

To tell a new method, register a function with ``method_blocks``.
"""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import singledispatch

import sympy
from sympy import Expr, MatrixSymbol
from sympy.logic.boolalg import Boolean

from .._documents import Block, Cell, Formula, Table, abridged, listed, say, typed
from .._documents.classes import described
from .._documents.nodes import bracketed
from .._documents.rounding import at_most
from .._documents.summary import has_short_formula
from .._documents.summary.space import InSpace
from .._exact.cases.declared import one_case
from .._exact.quantities import log, to_expr
from .._numerics import arb, bits_for, to_float
from .._numerics.status import Status
from .._solvers.line.solution import LineSolution
from .._solvers.reporting import reported_error
from .._solvers.solution import Solution
from .._solvers.space.methods.constant import ConstantDecision
from .._solvers.space.methods.discrete_sum import DiscreteSum
from .._solvers.space.methods.iterated.integral import IteratedIntegral
from .._solvers.space.methods.line import Line
from .._solvers.space.methods.method import Method
from .._solvers.space.methods.pairs.pair import NormalPair
from .._solvers.space.methods.pairs.wedges import are_wedges
from .._solvers.space.methods.plane.conics import Conics
from .._solvers.space.methods.plane.polygons import Polygons
from .._solvers.space.methods.plane.regular_polygon import RegularPolygon
from .._solvers.space.methods.several_normals import SeveralNormals
from .._solvers.space.methods.shared_coordinates import ReducedObservations
from ..errors import InvalidInput, NoClosedForm, Undecided
from ..problem import Problem
from .checks import TOLERANCE, estimated, is_simulated, simulated_check
from .lesson import Step
from .notation import ERROR, Notation, by_degree, confusion_table, decimal, is_closed, valued
from .parts import error_in_parts
from .pictures import in_greek, picture_of
from .trials import points_in, telling_point, trial_points

Subscripts = Sequence[
    object
]  # of the classes that a method is given, as the derivation numbers them

DIGITS, OVERLAP_DIGITS = 10, 6
MAX_TABLED = 4  # classes in a table of probabilities
MAX_SIMULATED = 16  # classes; with more, a check by simulation keeps the reader waiting
MAX_TABLED_BY_INVERSION = 3  # with four, each entry takes seconds
MAX_POINTS = 6  # boundaries of a statistic that are listed
TASK = "Find the probability of naming a wrong class."
STANDING = {
    Status.PROVED: "Every digit shown is proved.",
    Status.CONVERGED: "It is refined until the digits shown have settled.",
    Status.ESTIMATED: "It gives an estimate.",
}


def error_steps(problem: Problem, solution: InSpace, names: Notation) -> Iterator[Step]:
    """Yield the method, the error and a check by simulation."""
    if problem.parameters:
        try:
            formula = list(error_in_parts(problem, names))
            with one_case(typical=True):
                method = _method_step(solution, names)
        except (NoClosedForm, Undecided) as reason:
            yield Step("The error", [f"There is no formula: {reason}."])
        else:
            yield from (method, Step("The error", formula, TASK))
            yield from _check_at_values(problem, names)
        return
    error = reported_error(problem.solution)
    if error.is_estimate:
        words = "No method gives the digits quickly here, so the error is estimated by simulation."
        yield Step("The error", [words, estimated(float(error.value), error.standard_error)], TASK)
        return
    yield _method_step(solution, names)
    chain: list[object] = ["≈", at_most(error.value, DIGITS)]
    if has_short_formula(problem.spec, problem.solution) and is_closed(problem.error, 120):
        chain = ["=", problem.error, *([] if problem.error.is_Integer else chain)]
    blocks: list[Block] = []
    is_inversion = any(isinstance(group.method, SeveralNormals) for group in solution.groups)
    most = MAX_TABLED_BY_INVERSION if is_inversion else MAX_TABLED
    if len(problem.labels) <= most and not names.has_costs:
        blocks.append("This is the probability of each decision for each class.")
        blocks += [
            confusion_table(problem.confusion, names),
            "Weigh each mistake by its prior, and add.",
        ]
    yield Step("The error", [*blocks, Formula(ERROR, *chain)], TASK)
    if len(problem.labels) > MAX_SIMULATED:
        return
    value, standard_error = problem.error_estimate(TOLERANCE)
    if is_simulated(value, standard_error):
        words = "Estimate the error again, by simulation."
        yield simulated_check(words, float(error.value), value, standard_error)


def _check_at_values(problem: Problem, names: Notation) -> Iterator[Step]:
    """Compare a formula in symbols with a simulation, at values where the boundaries matter."""
    if len(problem.labels) > MAX_SIMULATED:
        return
    points = points_in(problem, _is_worth_rejecting(problem), trial_points(problem))
    if (point := telling_point(problem, problem.error, points)) is None:
        return
    values = listed([[symbol, " = ", typed(value)] for symbol, value in point.items()], ", ")
    with suppress(InvalidInput, Undecided):
        example, exact = problem.subs(point), sympy.N(problem.error.subs(point), DIGITS)
        value, standard_error = example.error_estimate(TOLERANCE)
        how = "by simulation" if is_simulated(value, standard_error) else "from these numbers"
        words = say(f"For %s the formula gives %s. Estimate the error {how}.", values, exact)
        step = simulated_check(words, float(exact), value, standard_error)
        picture = picture_of(example, names, in_greek(["for ", values]))
        yield replace(step, blocks=[*step.blocks, *picture])


def _is_worth_rejecting(problem: Problem) -> Boolean:
    """Return the condition on a symbolic cost of rejection under which a check tries it."""
    costs = problem.spec.costs
    if costs.reject is None or costs.reject.is_number or costs.loss is not None:
        return sympy.true
    return sympy.Lt(costs.reject, sympy.S.Half)


def _method_step(solution: InSpace, names: Notation) -> Step:
    group = max(solution.groups, key=lambda group: len(group.members))
    subscripts = [names.subscript(index) for index in group.members]
    blocks = list(method_blocks(group.formula_method, subscripts, names))
    if len(solution.groups) > 1:
        blocks.insert(0, "Classes on different subspaces are never confused, so take each alone.")
    return Step(
        "The route to the error", blocks, "Reduce the error to as few dimensions as you can."
    )


@singledispatch
def method_blocks(method: Method, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    """Yield how a method finds the error. One that registers nothing is only named."""
    yield f"The error is found by this method: {method.name}. {STANDING[method.status]}"


@method_blocks.register
def _constant(method: ConstantDecision, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    why = "The classes have one law"
    if len(subscripts) == 1:
        why = "A class shares its subspace with no other whose prior is positive"
    yield f"{why}, so one decision is best throughout."


@method_blocks.register
def _sum(method: DiscreteSum, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    yield "Add the probabilities of the points that each decision takes."


@method_blocks.register
def _observations(
    method: ReducedObservations, subscripts: Subscripts, names: Notation
) -> Iterator[Block]:
    yield (
        "Each observation bears on the decision only through one sufficient statistic, so keep "
        f"those alone. The smaller problem is solved by this method: {method.smaller.method.name}."
    )


def _in_a_plane(names: Notation) -> Iterator[Block]:
    if len(names.spec.variables) > 2:
        yield "The classes differ only within a plane, so project on it; nothing is lost."


@method_blocks.register
def _polygons(method: Polygons, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    yield from _in_a_plane(names)
    yield (
        "In coordinates that make the shared covariance the identity, each region is a polygon. "
        "The normal mass beyond a side of a polygon is a difference of values of Owen's T "
        "function; that of a rectangle is the product of a probability on each axis."
    )


@method_blocks.register
def _regular(method: RegularPolygon, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    yield from _in_a_plane(names)
    yield (
        "In coordinates that make the shared covariance the identity, the means are the corners of "
        "a regular polygon, so each region is a wedge and every class is mistaken equally often. "
        "The normal mass outside a wedge is a normal tail plus twice a value of Owen's T function, "
        "both at half the distance between neighbouring means."
    )


@method_blocks.register
def _by_lines(
    method: Conics | IteratedIntegral, subscripts: Subscripts, names: Notation
) -> Iterator[Block]:
    yield from _in_a_plane(names)
    yield (
        "Along a straight line the problem has one dimension, so its boundaries and masses can be "
        "found. Integrate the mass that is lost on each line across a family of parallel lines."
    )


@method_blocks.register
def _pair(method: NormalPair, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    (first, second), ratio = subscripts, names.letter("L")
    quotient = names.function("f", second) / names.function("f", first)
    yield "Whatever the priors and the costs, the rule depends only on the log likelihood ratio."
    yield Formula(ratio, "=", sympy.log(quotient, evaluate=False))
    spec, cuts = names.spec, []
    if not spec.free_symbols:
        cuts = [to_expr(log(band.high)) for band in method.bands if band.high is not None]
    elif not names.has_costs and len(spec.priors) == 2:  # with costs, the cuts differ by case
        cuts = [sympy.log(to_expr(spec.priors[0]) / to_expr(spec.priors[1]))]
    if cuts:
        yield say("The decision changes where %s passes %s.", ratio, listed(cuts))
    if spec.free_symbols and are_wedges(*method.classes):
        yield (
            "The classes have one mean and one determinant, so the boundary is two lines through "
            "the mean. In coordinates that make a class standard, its mass between the lines is "
            "their angle over π."
        )
    yield from ratio_law(method, ratio, subscripts, names)


def pair_of(solution: Solution) -> NormalPair | None:
    """Return the method of a solution, if it is that for two normal classes on one subspace."""
    if not isinstance(solution, InSpace) or len(solution.groups) > 1:
        return None
    return solution.method if isinstance(solution.method, NormalPair) else None


def ratio_law(
    method: NormalPair, ratio: Expr, subscripts: Subscripts, names: Notation
) -> Iterator[Block]:
    """Yield the law of the log likelihood ``ratio`` of two normal classes, under each of them."""
    size = method.classes[0].dimension
    under = f"%s under class {subscripts[0]}, and %s under class {subscripts[1]}"
    if method.distance is not None:
        delta = names.letter("Delta")
        first, second = (MatrixSymbol(names.alphabet.name("mu", i), size, 1) for i in subscripts)
        inverse = MatrixSymbol(names.alphabet.name("Sigma"), size, size).I
        words = (
            f"%s is linear in the point, and so normal, with variance %s. Its mean is {under}. "
            "Here %s is the Mahalanobis distance between the means."
        )
        yield say(words, ratio, delta**2, -(delta**2) / 2, delta**2 / 2, delta)
        gap = second - first
        yield Formula(delta**2, "=", sympy.MatMul(sympy.Transpose(gap), inverse, gap))
        yield valued(delta, method.distance)
    elif not names.spec.free_symbols:
        j, z = names.letter("j"), names.letter("z", names.letter("j"))
        quadratic, linear, constant = names.alphabet.coefficients
        a, b, c = sympy.symbols([f"{quadratic}_{j}", f"{linear}_{j}", constant])
        (*ours, offset), (*theirs, other) = method.terms(0), method.terms(1)

        def row(k: int) -> list[Cell]:
            return [str(k + 1), *(decimal(column[k]) for column in ours + theirs)]

        words = (
            "Make both covariances diagonal at once. Under either class, with independent "
            "standard normal variables %s,"
        )
        yield say(words, z)
        yield Formula(ratio, "=", [c, sympy.Sum(bracketed([a * z**2, b * z]), (j, 1, size))])
        header = [
            [letter, f" in class {subscript}"] for subscript in subscripts for letter in (a, b)
        ]
        yield Table([j, *header], abridged(size, row))
        words = (
            f"%s is {under}. This is a generalised chi-square law. Its tails come from its "
            "moment generating function, by one contour integral."
        )
        yield say(words, c, decimal(offset), decimal(other))


@method_blocks.register
def _several(method: SeveralNormals, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    yield (
        "The maximum of several curves is their sum, less the minimum of each pair, plus that of "
        "each triple, and so on. So the mass that is lost is the overlap of each pair of weighted "
        "densities, less that of each triple, and so on."
    )
    yield (
        "The overlap of a pair comes from the tails of a generalised chi-square law. That of more "
        "classes is a contour integral of their Hellinger transform, the integral of a product of "
        "powers of their densities, which for normal classes has a closed form."
    )
    if not names.has_costs:
        terms = list(method.terms().items())

        def row(k: int) -> list[Cell]:
            members, ball = terms[k]
            return [listed([str(subscripts[member]) for member in members]), _overlap(ball)]

        yield Table(["classes", "overlap"], abridged(len(terms), row))


def _overlap(ball: arb) -> Cell:
    """Return the digits of an overlap that are known; one far below the error has few."""
    digits = min(OVERLAP_DIGITS, int(ball.rel_accuracy_bits() * math.log10(2)) - 1)
    return abs(to_float(ball, bits_for(digits))) if digits > 0 else "negligible"


@method_blocks.register
def _line(method: Line, subscripts: Subscripts, names: Notation) -> Iterator[Block]:
    t, variables = names.letter("t"), names.spec.variables
    yield say(f"One statistic %s holds all that tells the classes apart ({method.name}).", t)
    if not any(law.is_singular for law in names.spec.classes):
        yield Formula(t, "=", by_degree(method.statistic(variables), variables))
    rows = abridged(len(subscripts), lambda k: [str(subscripts[k]), described(method.classes[k])])
    yield Table(["class", ["distribution of ", t]], rows)
    if isinstance(method.solution, LineSolution) and not names.spec.free_symbols:
        points = method.solution.boundaries[:MAX_POINTS]
        if points:
            yield "On this line the decision changes at these values."
        yield from (valued(names.letter("t", k), point) for k, point in enumerate(points, 1))
