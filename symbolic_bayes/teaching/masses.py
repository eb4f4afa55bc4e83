"""The error of a rule on the line, as a sum of integrals, and its check."""

from collections.abc import Iterator
from functools import reduce

import sympy
from sympy import Expr, Float

from ..errors import Undecided
from ..problem import Problem
from ..symbolic.quantities import INFINITY, Value, less, to_expr
from .model import Block, Formula, Step, Table
from .notation import ERROR, RISK, Notation, brief, glossary, is_closed, valued
from .sketch import Sketch

MAX_INTEGRALS = 6
MAX_TERMS = 40  # weighted kernels in all, beyond which the error is not written out
MAX_CHECKED = 400  # likewise, beyond which quadrature would keep the reader waiting
CHECKED_DIGITS = 15


def integral(sketch: Sketch, integrand: Expr, low: Value, high: Value) -> Expr:
    """Return an integral between two points, or for whole numbers a sum."""
    first, last = sketch.end(low), sketch.end(high)
    if not sketch.partition.discrete:
        return sympy.Integral(integrand, (sketch.x, first, last))
    return (
        integrand.subs(sketch.x, first)
        if last - first == 1
        else sympy.Sum(integrand, (sketch.x, first, last - 1))
    )


def losses(sketch: Sketch, place: int) -> Iterator[tuple[Value, Value]]:
    """Yield the stretches of a class's support on which another class is named."""
    if not (terms := sketch.partition.weighted[place]):
        return
    start = reduce(lambda a, b: b if less(b, a) else a, (kernel.low for _, kernel in terms))
    stop = reduce(lambda a, b: b if less(a, b) else a, (kernel.high for _, kernel in terms))
    for low, high in sketch.partition.losing(place):
        first, last = start if less(low, start) else low, stop if less(stop, high) else high
        # A whole stretch is not empty. With symbols, asking would split off a case that cannot occur.
        if (first is low and last is high) or less(first, last):
            yield first, last


def _lost(sketch: Sketch, place: int, low: Value, high: Value) -> Value:
    return sketch.partition.setting.priors[place] * sketch.partition.mass(place, low, high)


def error_steps(problem: Problem, sketch: Sketch) -> Iterator[Step]:
    """Yield the error as integrals, in distribution functions and as a number."""
    partition, count = sketch.partition, len(problem.labels)
    small = (
        sum(map(len, partition.weighted)) <= MAX_TERMS
        and len(partition.edges) <= MAX_TERMS
        and problem.proved
    )
    parts = [(place, *ends) for place in range(count) for ends in losses(sketch, place)] if small else []
    word = "sum" if partition.discrete else "integral"
    blocks = list(_as_integrals(sketch, parts if small else None))
    yield Step(f"The error as {word}s", blocks, f"Write the error with one {word} for each region.")
    forms = []
    if small and 0 < len(parts) <= MAX_INTEGRALS:
        values = [_lost(sketch, *part) for part in parts]
        forms = [sketch.in_names(value) for value in values]
        blocks = [
            valued(integral(sketch, sketch.g(place), low, high), to_expr(value), form)
            for (place, low, high), form, value in zip(parts, forms, values)
        ]
        yield Step(f"The {word}s", [*blocks, *glossary(forms)], f"Evaluate each {word}.")
    named = sketch.in_names(partition.error) if small else None
    forms_of_error = [named] if named is not None and is_closed(named, 200) else []
    if forms_of_error and named != problem.error and is_closed(problem.error, 14):
        forms_of_error = [*forms_of_error * is_closed(named, 30), problem.error]
    chain = [part for form in forms_of_error for part in ("=", form)]
    if chain and problem.error.is_Rational:
        blocks = [valued(ERROR, problem.error, digits=CHECKED_DIGITS)]
    else:
        blocks = [Formula(ERROR, *chain, "≈", problem.error_value(CHECKED_DIGITS))]
    opening = (
        ["Add them up."] * (len(forms) > 1)
        if forms
        else ["Write each in terms of its class's distribution function, and add them up."]
        * bool(chain and parts)
    )
    yield Step(
        "The error",
        [*opening, *blocks, *glossary([named] if chain and not forms else [])],
        "Find the error to six significant digits.",
    )


def _as_integrals(sketch: Sketch, parts: list[tuple[int, Value, Value]] | None) -> Iterator[Block]:
    partition, cells = sketch.partition, range(len(sketch.partition.owners))[sketch.partition.span]
    if sketch.setting.reject is None and len(cells) <= 10:
        owned = [(owner, k) for k in cells if (owner := partition.owners[k]) is not None]
        yield "The rule is right when a point lies in the region of its own class."
        yield Formula(
            ERROR,
            "=",
            [1, *(-integral(sketch, sketch.g(owner), *partition.edges[k : k + 2]) for owner, k in owned)],
        )
        yield "The priors add up to 1, so this is the mass of each class that lies outside its own region."
    else:
        spared = " A rejection is not an error." * (sketch.setting.reject is not None)
        yield f"The error is the mass of each class that lies in the regions of the others.{spared}"
        if not sketch.has_costs:
            whole = integral(sketch, sketch.function("g", "max"), -INFINITY, INFINITY)
            yield Formula(ERROR, "=", [1, -whole])
    if parts is not None and len(parts) <= 2 * MAX_INTEGRALS:
        yield Formula(
            ERROR, "=", [integral(sketch, sketch.g(place), low, high) for place, low, high in parts]
        )


def chances(problem: Problem, names: Notation) -> Table:
    """Return the table of the chance of each decision, with a row for each true class."""
    header = ["truth", *(["decide ", names.decision(j)] for j in range(len(problem.setting.decisions)))]
    return Table(
        header, [[names.decision(i), *map(brief, row)] for i, row in enumerate(problem.confusion.tolist())]
    )


def risk_step(problem: Problem) -> Iterator[Step]:
    """Yield the chance of each decision for each class, and the expected loss, if there are costs."""
    names, count = Notation(problem.setting), len(problem.labels)
    if not names.has_costs:
        return
    blocks: list[Block] = [
        "The risk adds up prior × cost × chance over every pair of a class and a decision."
    ]
    if count <= 6 and not problem.parameters:
        blocks.append(chances(problem, names))
    risk = problem.risk
    blocks.append(
        valued(RISK, risk)
        if is_closed(risk, 20) or problem.parameters
        else Formula(RISK, "≈", sympy.N(risk, 10))
    )
    yield Step("The risk", blocks, "Find the expected loss of the rule.")


def agree(first: Float, second: Float) -> bool:
    """Whether two numbers are the same to the digits that are checked."""
    return bool(abs(first - second) <= abs(first) * 10.0 ** (2 - CHECKED_DIGITS))


def check_step(problem: Problem) -> Step:
    """Return the step that finds the error again without any distribution function."""
    partition = problem.solution.partition
    method = (
        "adding up the probabilities one by one"
        if partition.discrete
        else "integrating the densities numerically with mpmath"
    )
    task = "Check your answer numerically."
    if sum(map(len, partition.weighted)) + len(partition.edges) > MAX_CHECKED:
        return Step(
            "A check",
            [
                f"Problem.error_by_quadrature() finds the error again by {method}. It is slow at this "
                "size, and was not run."
            ],
            task,
        )
    try:
        value = problem.error_by_quadrature(CHECKED_DIGITS)
    except Undecided as error:
        return Step("A check", [f"The check by {method} could not be made: {error}."], task)
    verdict = "The two agree." if agree(problem.error_value(CHECKED_DIGITS), value) else "The two DISAGREE."
    return Step(
        "A check",
        [
            f"Find the error again by {method}, with no distribution function.",
            Formula(ERROR, "≈", value),
            verdict,
        ],
        task,
    )
