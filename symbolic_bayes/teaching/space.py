"""The derivation of a problem in several dimensions: discriminants, boundaries and their kinds."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import combinations, islice
from typing import Any

import sympy
from sympy import MatrixSymbol, Symbol, log

from .._documents import Block, Formula, Table, abridged, listed, say
from .._documents.summary import has_digits
from .._solvers.space.quadrics import quadric
from ..distributions.multivariate.normal import MultivariateNormal
from ..errors import InvalidInput, NoClosedForm, Undecided
from ..problem import Problem
from .lesson import Step
from .masses import risk_step
from .methods import error_steps
from .notation import MAX_ROWS, Notation, brief, by_degree, is_closed
from .statement import costs_step

MAX_WORKED = 3  # boundaries told in full
MAX_DIMENSION = 10  # beyond this, equations are described and not written out


def space_steps(problem: Problem) -> Iterator[Step]:
    """Yield the steps after the statement."""
    names = Notation(problem.spec)
    normal = all(
        isinstance(law, MultivariateNormal) and not law.is_singular for law in problem.classes
    )
    yield _discriminants(problem, names, normal)
    yield from costs_step(names)
    arcs = _arcs(problem)
    pairs = [tuple(map(problem.spec.place, arc.labels)) for arc in arcs]
    every = combinations(range(len(problem.spec.decisions)), 2)
    pairs = sorted(set(pairs)) or list(islice(every, MAX_WORKED))
    for pair in pairs[: MAX_WORKED if len(problem.variables) <= MAX_DIMENSION else 0]:
        title = "The boundary" + " between {} and {}".format(*map(names.index, pair)) * (
            len(pairs) > 1
        )
        task = "Find the equation of the boundary between %s and %s, and say what kind it is."
        yield Step(
            title, list(_boundary(problem, names, *pair)), say(task, *map(names.decision, pair))
        )
    if len(problem.spec.decisions) > 2:
        task = "Say which parts of these boundaries separate regions."
        yield Step("The regions", list(_regions(problem, names, arcs)), task)
    yield from error_steps(problem, names)
    with suppress(NoClosedForm, Undecided):
        yield from risk_step(problem) if problem.parameters or has_digits(problem) else ()


def _arcs(problem: Problem) -> tuple[Any, ...]:
    try:
        return problem.solution.arcs if 2 < len(problem.labels) <= MAX_ROWS else ()
    except (InvalidInput, NoClosedForm):
        return ()


def _discriminants(problem: Problem, names: Notation, normal: bool) -> Step:
    size, d, q = len(problem.variables), names.function("d", "i"), Symbol("q_i")
    aim = (
        ""
        if names.has_costs
        else " The rule of least error picks the class whose discriminant is largest."
    )
    words = f"The discriminant of a class is the logarithm of its weighted density %s = %s.{aim}"
    blocks: list[Block] = [say(words, names.function("g", "i"), q * names.function("f", "i"))]
    if normal:
        gap, distance = (
            MatrixSymbol("x", size, 1) - MatrixSymbol("mu_i", size, 1),
            Symbol("Delta_i") ** 2,
        )
        spread = MatrixSymbol("Sigma_i", size, size)
        terms = [
            log(q),
            -log(sympy.Determinant(spread)) / 2,
            -distance / 2,
            -size * log(2 * sympy.pi) / 2,
        ]
        form = sympy.MatMul(sympy.Transpose(gap), spread.I, gap)
        blocks += [Formula(d, "=", terms), Formula(distance, "=", form)]
        shared = all(map(problem.classes[0].shares_covariance, problem.classes))
        blocks.append(
            "The covariances are equal, so the quadratic terms cancel from every difference."
            if shared
            else "The covariances differ, so a difference of two discriminants is quadratic."
        )
    if size <= 3 and len(problem.labels) <= 4:
        for place, label in enumerate(problem.labels):
            terms = by_degree(problem.discriminant(label), problem.variables)
            blocks.append(Formula(names.function("d", names.index(place)), "=", terms))
    return Step("The discriminants", blocks, "Write the logarithm of each weighted density.")


def _boundary(problem: Problem, names: Notation, first: int, second: int) -> Iterator[Block]:
    decisions = problem.spec.decisions
    equation = problem.boundary_equation(decisions[first], decisions[second])
    how = (
        "Equate the two expected costs"
        if names.has_costs
        else "Subtract one discriminant from the other"
    )
    pair = problem.classes[first : first + 1] + problem.classes[second : second + 1]
    if not names.has_costs and len(set(map(problem.spec.rank, pair))) > 1:
        how = "The thinner class has all its mass on a flat, and wins only there"
    words = f"{how}. Where the left side is positive, %s is better than %s."
    yield say(words, names.decision(first), names.decision(second))
    yield Formula(by_degree(equation.lhs, problem.variables), "=", 0)
    try:
        shape = quadric(equation, problem.variables)
    except InvalidInput:
        yield "This is no polynomial of degree two, so the boundary is not a quadric."
        return
    except NoClosedForm:
        yield "What kind of quadric this is depends on the values of the symbols."
        return
    kind = _named(shape.kind)
    if not any(shape.signature[:2]):
        yield f"The equation has no quadratic term, so the boundary is {kind}."
        return
    if len(problem.variables) <= 4:
        yield from (
            "The quadratic terms have this matrix.",
            Formula(names.letter("A"), "=", shape.matrix),
        )
    counts = [
        f"{n} {word}" for n, word in zip(shape.signature, ("positive", "negative", "zero")) if n
    ]
    centre = (
        "With no centre," if shape.centre is None else "Given the left side's sign at the centre,"
    )
    yield say("Count the eigenvalues of the quadratic part: %s.", listed(counts))
    yield f"{centre} the boundary is {kind}."
    if len(problem.variables) <= 3 and shape.kind not in ("empty", "everything"):
        origin = [] if shape.centre is None else [" to the centre ", sympy.Tuple(*shape.centre)]
        form = shape.canonical_form
        yield ["Move the origin", *origin, ", and turn the axes."]
        short = is_closed(form.lhs, 14) or problem.parameters
        yield Formula(form.lhs if short else form.lhs.evalf(6), "=", form.rhs)


def _named(kind: str) -> str:
    if kind in ("empty", "everything", "two points"):
        return kind
    if kind.startswith(("parallel", "intersecting")):
        return f"a pair of {kind}"
    return f"{'an' if kind[0] == 'e' else 'a'} {kind}"


def _regions(problem: Problem, names: Notation, arcs: tuple[Any, ...]) -> Iterator[Block]:
    yield "A region is where a decision beats every other, so a boundary counts where no third is better."
    if not arcs:
        return
    points, place = problem.solution.triple_points, problem.spec.place
    corners = {point: names.letter(f"T_{k}") for k, point in enumerate(points, 1)}

    def corner(k: int) -> list[Any]:
        tied = [names.decision(place(label)) for label in points[k].labels]
        return [
            corners[points[k]],
            listed(tied),
            sympy.Tuple(*(brief(part) for part in points[k].point)),
        ]

    def arc(k: int) -> list[Any]:
        ends = [corners[end] if end else "infinity" for end in arcs[k].ends]
        between = listed([names.decision(place(label)) for label in arcs[k].labels])
        return [between, say("from %s to %s", ends[0], ends[1]) if ends else "a closed curve"]

    if points:
        yield Table(["point", "tied there", "coordinates"], abridged(len(points), corner))
    yield Table(["arc between", "runs"], abridged(len(arcs), arc))
