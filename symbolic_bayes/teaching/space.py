"""The derivation of a problem in several dimensions: discriminants, boundaries and regions."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice

import sympy
from sympy import MatrixSymbol, log

from .._documents import Block, Cell, Formula, Table, abridged, listed, say
from .._documents.nodes import UnexpandedProduct
from .._exact.quantities import to_expr
from .._solvers.space.methods.plane.arcs import Arc
from ..distributions.independent import Independent
from ..errors import InvalidInput, NoClosedForm, Undecided
from ..problem import Problem
from . import products, structure, students  # noqa: F401  (they register the lessons of methods)
from .lesson import Step
from .methods import InSpace, error_steps
from .notation import MAX_ROWS, Notation, brief, by_degree, confusion_table, is_closed, valued
from .pictures import picture_of
from .quadrics import shape_of
from .statement import costs_step

MAX_WORKED = 3  # boundaries told in full
MAX_DIMENSION = 10  # beyond this, equations are described and not written out
MAX_WRITTEN = 3, 4  # the variables and the classes up to which each discriminant is written out


def space_steps(problem: Problem, solution: InSpace) -> Iterator[Step]:
    """Yield the steps after the statement."""
    names, count = Notation(problem.spec), len(problem.spec.decisions)
    yield _discriminants(problem, names)
    yield from costs_step(names)
    arcs = _arcs(problem)
    pairs = sorted({tuple(map(problem.spec.index_of, arc.labels)) for arc in arcs})
    pairs = pairs or list(islice(combinations(range(count), 2), MAX_WORKED))
    picture = list(picture_of(problem, names))
    worked = pairs[:MAX_WORKED] if len(problem.variables) <= MAX_DIMENSION else []
    for first, second in worked:
        title, blocks = "The boundary", list(_boundary(problem, names, first, second))
        if count > 2:
            title += f" between {names.heading(first)} and {names.heading(second)}"
        else:
            blocks += picture
        task = "Find the equation of the boundary between %s and %s, and say what kind it is."
        yield Step(title, blocks, say(task, names.decision(first), names.decision(second)))
    if count > 2:
        task = "Say which parts of these boundaries separate regions."
        blocks = [*_regions(problem, names, arcs), *picture]
        if worked and (len(pairs) > MAX_WORKED or (count > 3 and not arcs)):
            blocks.insert(0, "The boundaries of the other pairs are found in the same way.")
        yield Step("The regions", blocks, task)
    yield from error_steps(problem, solution, names)
    if names.has_costs and (problem.parameters or solution.is_quick):
        with suppress(NoClosedForm, Undecided):
            yield _risk(problem, names)


def _arcs(problem: Problem) -> tuple[Arc, ...]:
    try:
        return problem.arcs if 2 < len(problem.labels) <= MAX_ROWS else ()
    except (InvalidInput, NoClosedForm):
        return ()


def normal_discriminant(names: Notation, size: sympy.Expr, point: MatrixSymbol) -> list[Block]:
    """Return the discriminant of a normal class in its mean and its covariance."""
    i = names.i
    mean = MatrixSymbol(names.alphabet.name("mu", i), size, 1)
    covariance = MatrixSymbol(names.alphabet.name("Sigma", i), size, size)
    square = names.letter("Delta", i) ** 2
    terms = [
        log(names.letter("q", i)),
        -log(sympy.Determinant(covariance)) / 2,
        -square / 2,
        -size * log(2 * sympy.pi) / 2,
    ]
    form = sympy.MatMul(sympy.Transpose(point - mean), covariance.I, point - mean)
    words = "For a normal class with mean %s and covariance %s it is"
    return [
        say(words, mean, covariance),
        Formula(names.function("d", i), "=", terms),
        say("where %s is the squared Mahalanobis distance from the mean:", square),
        Formula(square, "=", form),
    ]


def discriminant_words(names: Notation) -> Cell:
    """Return the sentences that define the discriminants."""
    i = names.i
    words = "The discriminant %s of a class is the logarithm of its weighted density %s = %s."
    if not names.has_costs:
        words += " The rule of least error picks the class whose discriminant is largest."
    weighted = names.letter("q", i) * names.function("f", i)
    return say(words, names.function("d", i), names.function("g", i), weighted)


def _discriminants(problem: Problem, names: Notation) -> Step:
    size, normals = len(problem.variables), names.normals
    blocks: list[Block] = [discriminant_words(names)]
    if normals and not any(law.is_singular for law in normals):
        blocks += normal_discriminant(names, size, MatrixSymbol(names.alphabet.name("X"), size, 1))
        if all(map(normals[0].shares_shape, normals)):
            blocks.append("The covariances are equal, so quadratic terms cancel in a difference.")
        else:
            blocks.append("The covariances differ, so a difference of discriminants is quadratic.")
    elif all(isinstance(law, Independent) for law in problem.classes):
        blocks.append("The coordinates are independent, so their log densities add up.")
    if size <= MAX_WRITTEN[0] and len(problem.labels) <= MAX_WRITTEN[1]:
        for index, label in enumerate(problem.labels):
            terms = by_degree(problem.discriminant(label), problem.variables)
            blocks.append(Formula(names.function("d", names.subscript(index)), "=", terms))
    return Step("The discriminants", blocks, "Write the logarithm of each weighted density.")


def _boundary(problem: Problem, names: Notation, first: int, second: int) -> Iterator[Block]:
    decisions = problem.spec.decisions
    side = problem.boundary_equation(decisions[first], decisions[second]).lhs
    if names.has_costs:
        costs = (names.function("r", names.subscript(index)) for index in (first, second))
        how = say("Set %s = %s, and take logarithms where that helps.", *costs)
    elif problem.classes[first].rank != problem.classes[second].rank:
        how = ["The class of lower rank has all its mass on a subspace, and wins only there."]
    else:
        ours, theirs = (names.function("d", names.subscript(index)) for index in (first, second))
        how = say("Set %s − %s = 0.", ours, theirs)
    words = " Where the left side below is positive, %s is better than %s."
    yield [*how, *say(words, names.decision(first), names.decision(second))]
    yield Formula(by_degree(side, problem.variables), "=", 0)
    if not names.has_costs and _have_other_supports(problem, first, second):
        yield "This holds where both classes have mass. Where only one has, it is the better."
    yield from shape_of(side, names)


def _have_other_supports(problem: Problem, first: int, second: int) -> bool:
    ours, theirs = problem.classes[first], problem.classes[second]
    if not (isinstance(ours, Independent) and isinstance(theirs, Independent)):
        return False
    return ours.support != theirs.support


def _regions(problem: Problem, names: Notation, arcs: tuple[Arc, ...]) -> Iterator[Block]:
    yield "A decision must beat every other, so a boundary counts only where no third is better."
    if not arcs:
        return
    points, index_of = problem.triple_points, problem.spec.index_of
    corners = {point: names.letter("T", k) for k, point in enumerate(points, 1)}

    def corner(k: int) -> list[Cell]:
        tied = [names.decision(index_of(label)) for label in points[k].labels]
        return [corners[points[k]], listed(tied), sympy.Tuple(*map(brief, points[k].point))]

    def arc(k: int) -> list[Cell]:
        ends = [corners[end] if end else "infinity" for end in arcs[k].ends]
        between = listed([names.decision(index_of(label)) for label in arcs[k].labels])
        return [between, say("from %s to %s", ends[0], ends[1]) if ends else "a closed curve"]

    if points:
        yield Table(["point", "tied there", "coordinates"], abridged(len(points), corner))
    yield Table(["arc between", "runs"], abridged(len(arcs), arc))


def _risk(problem: Problem, names: Notation) -> Step:
    name, spec, count = names.letter("R"), problem.spec, len(problem.labels)
    blocks: list[Block] = ["Add up prior × cost × probability over every class and every decision."]
    chain: list[object] = []
    if count <= MAX_WRITTEN[1] and not problem.parameters:
        confusion = problem.confusion
        blocks.append(confusion_table(confusion, names))
        products = (
            (prior, to_expr(cost), brief(confusion[i, j]))
            for i, prior in enumerate(problem.priors)
            for j, cost in enumerate(spec.costs.row(i, count))
        )
        terms = [UnexpandedProduct(*factors) for factors in products if 0 not in factors]
        chain = ["≈", terms] if terms else []
    risk = problem.risk
    if problem.parameters or (is_closed(risk, 20) and not chain):
        blocks.append(valued(name, risk))
    else:
        blocks.append(Formula(name, *chain, "≈", sympy.N(risk, 10)))
    return Step("The risk", blocks, "Find the expected cost of the rule.")
