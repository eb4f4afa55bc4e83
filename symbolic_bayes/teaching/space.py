"""The derivation of a problem in several dimensions: discriminants, boundaries and their kinds."""

from collections.abc import Iterator
from itertools import combinations, islice
from typing import Any

import sympy
from sympy import Expr, MatrixSymbol, Symbol, log

from ..errors import InvalidInput, NoClosedForm, Undecided
from ..multivariate import MultivariateNormal, quadric
from ..problem import Problem
from .masses import risk_step
from .model import Block, Formula, Step, Table, say
from .notation import Notation, abridged, brief, is_closed, joined_logs, listed
from .routes import error_steps
from .statement import costs_step

MAX_WORKED = 3  # boundaries told in full
MAX_DIMENSION = 10  # beyond this, equations are described and not written out


def space_steps(problem: Problem) -> Iterator[Step]:
    """Yield the steps after the statement."""
    names = Notation(problem.setting)
    normal = all(isinstance(law, MultivariateNormal) and not law.is_singular for law in problem.classes)
    yield _discriminants(problem, names, normal)
    yield from costs_step(names)
    arcs = _arcs(problem)
    pairs = [tuple(map(problem.setting.place, arc.labels)) for arc in arcs]
    pairs = sorted(set(pairs)) or list(
        islice(combinations(range(len(problem.setting.decisions)), 2), MAX_WORKED)
    )
    for first, second in pairs[: MAX_WORKED if len(problem.variables) <= MAX_DIMENSION else 0]:
        indices = f"{names.index(first)} and {names.index(second)}"
        task = say(
            "Find the equation of the boundary between %s and %s, and say what kind it is.",
            names.decision(first),
            names.decision(second),
        )
        yield Step(
            "The boundary" if len(pairs) == 1 else f"The boundary between {indices}",
            list(_boundary(problem, names, first, second)),
            task,
        )
    if len(problem.setting.decisions) > 2:
        yield Step(
            "The regions",
            list(_regions(problem, names, arcs)),
            "Say which parts of these boundaries separate regions.",
        )
    yield from error_steps(problem, names)
    try:
        yield from risk_step(problem)
    except (NoClosedForm, Undecided):
        return


def _arcs(problem: Problem) -> tuple[Any, ...]:
    try:
        return problem.solution.arcs if len(problem.labels) > 2 else ()
    except (InvalidInput, NoClosedForm):
        return ()


def _discriminants(problem: Problem, names: Notation, normal: bool) -> Step:
    size, d, q = len(problem.variables), names.function("d", "i"), Symbol("q_i")
    aim = "" if names.has_costs else " The rule of least error picks the class whose discriminant is largest."
    blocks: list[Block] = [
        say(
            f"The discriminant of a class is the logarithm of its weighted density %s = %s.{aim}",
            names.function("g", "i"),
            q * names.function("f", "i"),
        )
    ]
    if normal:
        gap, distance = MatrixSymbol("x", size, 1) - MatrixSymbol("mu_i", size, 1), Symbol("Delta_i") ** 2
        spread = MatrixSymbol("Sigma_i", size, size)
        blocks += [
            Formula(
                d,
                "=",
                [log(q), -log(sympy.Determinant(spread)) / 2, -distance / 2, -size * log(2 * sympy.pi) / 2],
            ),
            Formula(distance, "=", sympy.MatMul(sympy.Transpose(gap), spread.I, gap)),
        ]
        shared = all(map(problem.classes[0].shares_covariance, problem.classes))
        blocks.append(
            "The covariances are equal, so the quadratic terms cancel from every difference."
            if shared
            else "The covariances differ, so a difference of two discriminants is quadratic."
        )
    if size <= 3 and len(problem.labels) <= 4:
        for place, label in enumerate(problem.labels):
            formula = problem.discriminant(label)
            blocks.append(
                Formula(names.function("d", names.index(place)), "=", by_degree(formula, problem.variables))
            )
    return Step("The discriminants", blocks, "Write the logarithm of each weighted density.")


def by_degree(expr: Expr, variables: tuple[Symbol, ...]) -> list[Expr]:
    """Return the terms of a sum: polynomial ones from the highest degree, and the constant last."""
    constant, rest = expr.as_independent(*variables, as_Add=True)

    def degree(term: Expr) -> int:
        return (
            sympy.total_degree(term.as_independent(*variables, as_Add=False)[1], *variables)
            if term.is_polynomial(*variables)
            else 0
        )

    terms = sorted(rest.as_ordered_terms(), key=degree, reverse=True)
    return [*(sympy.Mul(*map(joined_logs, t.args)) if t.is_Mul else t for t in terms), joined_logs(constant)]


def _boundary(problem: Problem, names: Notation, first: int, second: int) -> Iterator[Block]:
    decisions = problem.setting.decisions
    equation = problem.boundary_equation(decisions[first], decisions[second])
    how = (
        "Set the two expected costs equal" if names.has_costs else "Subtract one discriminant from the other"
    )
    yield say(
        f"{how}. Where the left side is positive, %s is better than %s.",
        names.decision(first),
        names.decision(second),
    )
    yield Formula(by_degree(equation.lhs, problem.variables), "=", 0)
    try:
        shape = quadric(equation, problem.variables)
    except InvalidInput:
        yield "This is no polynomial of degree two, so the boundary is not a quadric."
        return
    except NoClosedForm:
        yield "What kind of quadric this is depends on the values of the symbols."
        return
    positive, negative, zero = shape.signature
    if not positive + negative:
        yield f"The equation has no quadratic term, so the boundary is {_named(shape.kind)}."
        return
    if len(problem.variables) <= 4:
        yield from ("The quadratic terms have this matrix.", Formula(names.letter("A"), "=", shape.matrix))
    counts = [
        f"{count} {word}" for count, word in zip(shape.signature, ("positive", "negative", "zero")) if count
    ]
    centre = (
        "There is no centre, so"
        if shape.centre is None
        else "With the sign of the left side at the centre, this shows that"
    )
    yield [
        "The quadratic part has ",
        *listed(counts),
        f" eigenvalues. {centre} the boundary is {_named(shape.kind)}.",
    ]
    if len(problem.variables) <= 3 and shape.kind not in ("empty", "everything"):
        origin = [] if shape.centre is None else [" to the centre ", sympy.Tuple(*shape.centre)]
        form = shape.canonical_form
        yield ["Move the origin", *origin, ", and turn the axes."]
        yield Formula(
            form
            if is_closed(form.lhs, 14) or problem.parameters
            else sympy.Eq(form.lhs.evalf(6), form.rhs, evaluate=False)
        )


def _named(kind: str) -> str:
    if kind in ("empty", "everything", "two points"):
        return kind
    return (
        f"a pair of {kind}"
        if kind.startswith(("parallel", "intersecting"))
        else f"{'an' if kind[0] == 'e' else 'a'} {kind}"
    )


def _regions(problem: Problem, names: Notation, arcs: tuple[Any, ...]) -> Iterator[Block]:
    yield (
        "A decision's region is where it beats every other. So a boundary counts only where no "
        "third decision is better."
    )
    if not arcs:
        return
    points, place = problem.solution.triple_points, problem.setting.place
    corners = {point: names.letter(f"T_{k}") for k, point in enumerate(points, 1)}

    def corner(k: int) -> list[Any]:
        tied = [names.decision(place(label)) for label in points[k].labels]
        return [corners[points[k]], listed(tied), sympy.Tuple(*(brief(part) for part in points[k].point))]

    def arc(k: int) -> list[Any]:
        ends = [corners[end] if end else "infinity" for end in arcs[k].ends]
        between = listed([names.decision(place(label)) for label in arcs[k].labels])
        return [between, say("from %s to %s", ends[0], ends[1]) if ends else "a closed curve"]

    if points:
        yield Table(["point", "tied there", "coordinates"], abridged(len(points), corner))
    yield Table(["arc between", "runs"], abridged(len(arcs), arc))
