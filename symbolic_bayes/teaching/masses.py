"""The error and the risk of a rule on the line, as sums of integrals."""

from collections.abc import Iterator, Sequence
from functools import reduce
from itertools import groupby
from typing import NamedTuple

import sympy
from sympy import Expr

from .._documents import Block, Cell, Formula, say
from .._documents.nodes import bracketed, opened
from .._exact.quantities import INFINITY, ONE, Value, less, to_expr
from .._exact.special import Tail
from ..problem import Problem
from .checks import CHECKED_DIGITS
from .lesson import Step
from .notation import ERROR, chances, is_closed, valued
from .sketch import Sketch

MAX_INTEGRALS = 6  # that are evaluated one by one; twice as many are still written
MAX_TERMS = 40  # weighted kernels in all, beyond which the error is not written out
MAX_SUMMED = 6  # probabilities that are added one by one, rather than by a distribution function
SHORT = 14  # operations in a formula that is worth showing beside a longer form of itself


class Part(NamedTuple):
    """The integral of one weighted density over one interval, times a cost."""

    place: int
    low: Value
    high: Value
    cost: Value = ONE


def mistakes(sketch: Sketch) -> list[Part]:
    """Return the parts of the error from left to right: where each class is taken for another."""
    partition = sketch.partition
    places = range(len(partition.weighted))
    parts = [Part(place, *ends) for place in places for ends in partition.losing(place)]
    return _on_supports(sketch, parts)


def charges(sketch: Sketch) -> list[Part]:
    """Return the parts of the risk from left to right: where each class's cost is constant."""
    partition, parts = sketch.partition, []
    count = len(partition.weighted)
    for place in range(count):
        row = [to_expr(cost) for cost in partition.spec.costs.row(place, count)]
        costs = [0 if owner is None else row[owner] for owner in partition.decision_indices]
        for cost, run in groupby(range(len(costs)), costs.__getitem__):
            cells = list(run)
            if cost != 0:
                ends = partition.edges[cells[0]], partition.edges[cells[-1] + 1]
                value = partition.spec.costs.row(place, count)[row.index(cost)]
                parts.append(Part(place, *ends, value))
    return _on_supports(sketch, parts)


def _on_supports(sketch: Sketch, parts: list[Part]) -> list[Part]:
    """Put parts in order, and cut each to the support of its class."""
    partition, kept = sketch.partition, []
    order = {id(edge): k for k, edge in enumerate(partition.edges)}
    for part in sorted(parts, key=lambda part: order.get(id(part.low), 0)):
        kernels = [term.kernel for term in partition.weighted[part.place]]
        if not kernels:
            continue
        start = reduce(lambda a, b: b if less(b, a) else a, (kernel.low for kernel in kernels))
        stop = reduce(lambda a, b: b if less(a, b) else a, (kernel.high for kernel in kernels))
        low = start if less(part.low, start) else part.low
        high = stop if less(stop, part.high) else part.high
        # A whole interval is not empty. With symbols, asking would split off an impossible case.
        if (low is part.low and high is part.high) or less(low, high):
            kept.append(part._replace(low=low, high=high))
    return kept


def as_integrals(sketch: Sketch, parts: Sequence[Part]) -> list[Expr]:
    """Return each part as an integral, or for whole numbers a sum."""
    return [
        sketch.written(to_expr(cost)) * sketch.integral(sketch.g(place), low, high)
        for place, low, high, cost in parts
    ]


def evaluated(sketch: Sketch, part: Part) -> Expr:
    """Return a part as its weight times a probability, in the names of the boundaries."""
    weight = sketch.written(to_expr(part.cost * sketch.partition.spec.priors[part.place]))
    if (probability := _short_sum(sketch, part)) is None:
        mass = sketch.in_names(sketch.partition.mass(part.place, part.low, part.high))
        terms = mass.as_ordered_terms()
        terms.sort(key=lambda term: (term.could_extract_minus_sign(), not term.is_Rational))
        probability = bracketed(terms)
    return weight * probability


def _short_sum(sketch: Sketch, part: Part) -> Expr | None:
    """Return the probability of a few whole numbers, or of all but the first few, term by term."""
    law = sketch.partition.classes[part.place]
    if not law.discrete:
        return None
    low, high, start = map(to_expr, (part.low, part.high, law.terms[0].kernel.low))
    is_tail = high.is_infinite and len(law.terms) == 1
    first, beyond = (start, low) if is_tail else (low, high)
    if not (first.is_Integer and beyond.is_Integer and 0 < beyond - first <= MAX_SUMMED):
        return None
    terms = [sketch.written(law.density(k)) for k in sympy.Range(first, beyond)]
    if any(term.has(sympy.Piecewise) for term in terms):
        return None
    numbers, factors = zip(*(term.as_coeff_Mul() for term in terms))
    total = factors[0] * bracketed(list(numbers)) if len(set(factors)) == 1 else bracketed(terms)
    return bracketed([sympy.S.One, -total]) if is_tail else total


def summed(terms: list[Expr], whole: Expr, most: int = SHORT) -> list[object]:
    """Return a chain: the terms in the order of their integrals, and then their sum if it is short.

    Terms are left out if they would only be numbers, such as 1/2 + 1/2.
    """
    total = opened(sympy.Add(*terms))
    if whole.has(Tail) and terms and not total.has(Tail):  # the reader has seen plain sums
        whole = total
    is_short = is_closed(whole, most)
    if is_short and (total == whole or all(term.is_Rational for term in terms)):
        is_combined = len(sympy.Add.make_args(whole)) < len(terms) or whole.is_Rational
        return ["=", whole if is_combined or not terms else terms]
    chain: list[object] = ["=", terms] if terms and is_closed(total, 200) else []
    return [*chain, "=", whole] if is_short else chain


def _is_small(problem: Problem, sketch: Sketch) -> bool:
    partition = sketch.partition
    size = max(sum(map(len, partition.weighted)), len(partition.edges))
    return size <= MAX_TERMS and problem.proved


def _total(name: Expr, terms: list[Expr], whole: Expr, value: Expr) -> Formula:
    if whole.is_Rational and 10**8 % whole.q == 0:
        return valued(name, whole)
    return Formula(name, *summed(terms, whole), "≈", value)


def error_steps(problem: Problem, sketch: Sketch) -> Iterator[Step]:
    """Yield the error as integrals, in distribution functions and as a number."""
    partition, is_small = sketch.partition, _is_small(problem, sketch)
    parts = mistakes(sketch) if is_small else []
    word = "sum" if partition.discrete else "integral"
    blocks = list(_from_regions(sketch))
    if 0 < len(parts) <= 2 * MAX_INTEGRALS:
        blocks.append(Formula(ERROR, "=", as_integrals(sketch, parts)))
    yield Step(f"The error as {word}s", blocks, f"Write the error with one {word} for each region.")
    terms = [evaluated(sketch, part) for part in parts] if len(parts) <= 2 * MAX_INTEGRALS else []
    blocks = []
    if 0 < len(parts) <= MAX_INTEGRALS:
        lines = [
            valued(name, to_expr(partition.spec.priors[k] * partition.mass(k, low, high)), term)
            for (k, low, high, _), name, term in zip(parts, as_integrals(sketch, parts), terms)
        ]
        yield Step(f"The {word}s", lines, f"Evaluate each {word}.")
        blocks = ["Add them up."] if len(parts) > 1 else []
    elif terms:
        blocks = ["Write each in terms of its class's distribution function, and add them up."]
    value = problem.error_value(CHECKED_DIGITS)
    total = _total(ERROR, terms, problem.error, value) if is_small else Formula(ERROR, "≈", value)
    yield Step("The error", [*blocks, total], "Find the error to six significant digits.")


def _from_regions(sketch: Sketch) -> Iterator[Block]:
    partition = sketch.partition
    cells = range(len(partition.decision_indices))[partition.span]
    if sketch.spec.costs.reject is not None:
        yield (
            "The error is the mass of each class that lies in the regions of the others. "
            "A rejection is not an error."
        )
        return
    chain: list[object] = []
    if not sketch.has_costs:
        ends = [-INFINITY, INFINITY]
        if partition.discrete:
            ends = [partition.edges[cells.start], partition.edges[cells.stop]]
        chain += ["=", [1, -sketch.integral(sketch.function("g", "max"), *ends)]]
    if len(cells) <= 2 * MAX_INTEGRALS:
        owners = {k: owner for k in cells if (owner := partition.decision_indices[k]) is not None}
        right = [
            Part(owner, partition.edges[k], partition.edges[k + 1]) for k, owner in owners.items()
        ]
        chain += ["=", [1, *(-term for term in as_integrals(sketch, right))]]
    yield "The rule is right when a point lies in the region of its own class."
    if chain:
        yield Formula(ERROR, *chain)
    yield "The priors add up to 1, so the error is the mass of each class outside its own region."


def risk_words(sketch: Sketch) -> Cell:
    """Return the sentence that leads from the expected costs to the risk."""
    verb, j = "Add up" if sketch.partition.discrete else "Integrate", sketch.letter("j")
    words = f"{verb} the expected cost %s of each decision %s over its own region."
    return say(words, sketch.function("r", j), j)


def risk_step(problem: Problem, sketch: Sketch) -> Iterator[Step]:
    """Yield the risk as integrals and as a number, if there are costs."""
    if not sketch.has_costs:
        return
    name, value = sketch.letter("R"), sympy.N(problem.risk, 10)
    parts = charges(sketch) if _is_small(problem, sketch) else []
    blocks: list[Block] = [risk_words(sketch)]
    if 0 < len(parts) <= 2 * MAX_INTEGRALS:
        terms = [evaluated(sketch, part) for part in parts]
        blocks.append(Formula(name, "=", as_integrals(sketch, parts)))
        blocks += ["Evaluate these as before.", _total(name, terms, problem.risk, value)]
    else:
        blocks.append(Formula(name, "≈", value))
    if len(problem.labels) <= MAX_INTEGRALS:
        blocks.append(
            "It is also the sum of prior × cost × probability over this table, which gives the "
            "probability of each decision for each class."
        )
        blocks.append(chances(problem.confusion, sketch))
    yield Step(
        "The risk", blocks, "Write the risk in terms of the weighted densities, and find it."
    )
