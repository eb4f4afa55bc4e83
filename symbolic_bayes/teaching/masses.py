"""The error of a rule on the line, as a sum of integrals."""

from collections.abc import Iterator
from functools import reduce

import sympy

from .._documents import Block, Formula, Table
from .._exact.quantities import INFINITY, Value, less, to_expr
from ..problem import Problem
from .checks import CHECKED_DIGITS
from .lesson import Step
from .notation import ERROR, RISK, Notation, brief, by_truth, glossary, is_closed, valued
from .sketch import Sketch

MAX_INTEGRALS = 6
MAX_TERMS = 40  # weighted kernels in all, beyond which the error is not written out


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
    return sketch.partition.spec.priors[place] * sketch.partition.mass(place, low, high)


def error_steps(problem: Problem, sketch: Sketch) -> Iterator[Step]:
    """Yield the error as integrals, in distribution functions and as a number."""
    partition, count = sketch.partition, len(problem.labels)
    small = (
        max(sum(map(len, partition.weighted)), len(partition.edges)) <= MAX_TERMS and problem.proved
    )
    parts = (
        [(place, *ends) for place in range(count) for ends in losses(sketch, place)]
        if small
        else []
    )
    word = "sum" if partition.discrete else "integral"
    blocks = list(_as_integrals(sketch, parts if small else None))
    yield Step(f"The error as {word}s", blocks, f"Write the error with one {word} for each region.")
    forms = []
    if small and 0 < len(parts) <= MAX_INTEGRALS:
        values = [_lost(sketch, *part) for part in parts]
        forms = [sketch.in_names(value) for value in values]
        blocks = [
            valued(sketch.integral(sketch.g(place), low, high), to_expr(value), form)
            for (place, low, high), form, value in zip(parts, forms, values)
        ]
        yield Step(f"The {word}s", [*blocks, *glossary(forms)], f"Evaluate each {word}.")
    named = sketch.in_names(partition.error) if small else None
    forms_of_error = [named] if named is not None and is_closed(named, 200) else []
    if forms_of_error and named != problem.error and is_closed(problem.error, 14):
        forms_of_error = [*forms_of_error * is_closed(named, 30), problem.error]
    chain = [part for form in forms_of_error for part in ("=", form)]
    if chain and problem.error.is_Rational and 10**8 % problem.error.q == 0:
        blocks = [valued(ERROR, problem.error)]
    else:
        blocks = [Formula(ERROR, *chain, "≈", problem.error_value(CHECKED_DIGITS))]
    if forms:
        blocks[:0] = ["Add them up."] * (len(forms) > 1)
    elif chain and parts:
        blocks.insert(
            0, "Write each in terms of its class's distribution function, and add them up."
        )
        blocks += glossary([named])
    yield Step("The error", blocks, "Find the error to six significant digits.")


def _as_integrals(sketch: Sketch, parts: list[tuple[int, Value, Value]] | None) -> Iterator[Block]:
    partition, cells = sketch.partition, range(len(sketch.partition.owners))[sketch.partition.span]
    if sketch.spec.costs.reject is None and len(cells) <= 10:
        owned = [(owner, k) for k in cells if (owner := partition.owners[k]) is not None]
        yield "The rule is right when a point lies in the region of its own class."
        right = (
            sketch.integral(sketch.g(owner), *partition.edges[k : k + 2]) for owner, k in owned
        )
        yield Formula(ERROR, "=", [1, *(-part for part in right)])
        yield "The priors add up to 1, so this is the mass of each class that lies outside its own region."
    else:
        spared = " A rejection is not an error." * (sketch.spec.costs.reject is not None)
        yield f"The error is the mass of each class that lies in the regions of the others.{spared}"
        if not sketch.has_costs:
            whole = sketch.integral(sketch.function("g", "max"), -INFINITY, INFINITY)
            yield Formula(ERROR, "=", [1, -whole])
    if parts is not None and len(parts) <= 2 * MAX_INTEGRALS:
        yield Formula(
            ERROR, "=", [sketch.integral(sketch.g(place), low, high) for place, low, high in parts]
        )


def chances(problem: Problem, names: Notation) -> Table:
    """Return the table of the chance of each decision, with a row for each true class."""
    decisions = list(map(names.decision, range(len(problem.spec.decisions))))
    return by_truth(decisions, (map(brief, row) for row in problem.confusion.tolist()))


def risk_step(problem: Problem) -> Iterator[Step]:
    """Yield the chance of each decision for each class, and the expected loss, if there are costs."""
    names, count = Notation(problem.spec), len(problem.labels)
    if not names.has_costs:
        return
    blocks: list[Block] = [
        "The risk adds up prior × cost × chance over every class and every decision."
    ]
    if count <= 6 and not problem.parameters:
        blocks.append(chances(problem, names))
    shown = is_closed(risk := problem.risk, 20) or problem.parameters
    blocks.append(valued(RISK, risk) if shown else Formula(RISK, "≈", sympy.N(risk, 10)))
    yield Step("The risk", blocks, "Find the expected loss of the rule.")
