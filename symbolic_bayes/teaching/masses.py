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
from .line_notation import LineNotation
from .notation import ERROR, confusion_table, is_closed, valued

MAX_INTEGRALS = 6  # that are evaluated one by one; twice as many are still written
MAX_TERMS = 40  # weighted kernels in all, beyond which the error is not written out
MAX_SUMMED = 6  # probabilities that are added one by one, rather than by a distribution function
SHORT = 14  # operations in a formula that is worth showing beside a longer form of itself


class WeightedMass(NamedTuple):
    """The integral of one weighted density over one interval, times a cost."""

    truth: int
    low: Value
    high: Value
    cost: Value = ONE


def error_parts(notation: LineNotation) -> list[WeightedMass]:
    """Return the parts of the error from left to right: where each class is taken for another."""
    partition = notation.partition
    indices = range(len(partition.weighted))
    parts = [WeightedMass(index, *ends) for index in indices for ends in partition.losing(index)]
    return _on_supports(notation, parts)


def risk_parts(notation: LineNotation) -> list[WeightedMass]:
    """Return the parts of the risk from left to right: where each class's cost is constant."""
    partition, parts = notation.partition, []
    count = len(partition.weighted)
    for index in range(count):
        row = [to_expr(cost) for cost in partition.spec.costs.row(index, count)]
        costs = [0 if owner is None else row[owner] for owner in partition.decision_indices]
        for cost, run in groupby(range(len(costs)), costs.__getitem__):
            cells = list(run)
            if cost != 0:
                ends = partition.edges[cells[0]], partition.edges[cells[-1] + 1]
                value = partition.spec.costs.row(index, count)[row.index(cost)]
                parts.append(WeightedMass(index, *ends, value))
    return _on_supports(notation, parts)


def _on_supports(notation: LineNotation, parts: list[WeightedMass]) -> list[WeightedMass]:
    """Put parts in order, and cut each to the support of its class."""
    partition, kept = notation.partition, []
    order = {id(edge): k for k, edge in enumerate(partition.edges)}
    for part in sorted(parts, key=lambda part: order.get(id(part.low), 0)):
        kernels = [term.kernel for term in partition.weighted[part.truth]]
        if not kernels:
            continue
        start = reduce(_lesser, (kernel.low for kernel in kernels))
        stop = reduce(_greater, (kernel.high for kernel in kernels))
        low = _greater(part.low, start)
        high = _lesser(part.high, stop)
        # A whole interval is not empty. With symbols, asking would split off an impossible case.
        if (low is part.low and high is part.high) or less(low, high):
            kept.append(part._replace(low=low, high=high))
    return kept


def _lesser(first: Value, second: Value) -> Value:
    return second if less(second, first) else first


def _greater(first: Value, second: Value) -> Value:
    return second if less(first, second) else first


def as_integrals(notation: LineNotation, parts: Sequence[WeightedMass]) -> list[Expr]:
    """Return each part as an integral, or for whole numbers a sum."""
    return [
        notation.written(to_expr(cost)) * notation.integral(notation.g(index), low, high)
        for index, low, high, cost in parts
    ]


def evaluated(notation: LineNotation, part: WeightedMass) -> Expr:
    """Return a part as its weight times a probability, in the names of the boundaries."""
    weight = notation.written(to_expr(part.cost * notation.partition.spec.priors[part.truth]))
    if (probability := _short_sum(notation, part)) is None:
        mass = notation.in_names(notation.partition.mass(part.truth, part.low, part.high))
        terms = mass.as_ordered_terms()
        terms.sort(key=lambda term: (term.could_extract_minus_sign(), not term.is_Rational))
        probability = bracketed(terms)
    return weight * probability


def _short_sum(notation: LineNotation, part: WeightedMass) -> Expr | None:
    """Return the probability of a few whole numbers, or of all but the first few, term by term."""
    law = notation.partition.classes[part.truth]
    if not law.discrete:
        return None
    low, high, start = map(to_expr, (part.low, part.high, law.terms[0].kernel.low))
    is_tail = high.is_infinite and len(law.terms) == 1
    first, beyond = (start, low) if is_tail else (low, high)
    if not (first.is_Integer and beyond.is_Integer and 0 < beyond - first <= MAX_SUMMED):
        return None
    terms = [notation.written(law.density(k)) for k in sympy.Range(first, beyond)]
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


def _is_small(problem: Problem, notation: LineNotation) -> bool:
    partition = notation.partition
    size = max(sum(map(len, partition.weighted)), len(partition.edges))
    return size <= MAX_TERMS and problem.proved


def _total(name: Expr, terms: list[Expr], whole: Expr, value: Expr) -> Formula:
    if whole.is_Rational and 10**8 % whole.q == 0:
        return valued(name, whole)
    return Formula(name, *summed(terms, whole), "≈", value)


def error_steps(problem: Problem, notation: LineNotation) -> Iterator[Step]:
    """Yield the error as integrals, in distribution functions and as a number."""
    partition, is_small = notation.partition, _is_small(problem, notation)
    parts = error_parts(notation) if is_small else []
    word = "sum" if partition.discrete else "integral"
    blocks = list(_from_regions(notation))
    if 0 < len(parts) <= 2 * MAX_INTEGRALS:
        blocks.append(Formula(ERROR, "=", as_integrals(notation, parts)))
    yield Step(f"The error as {word}s", blocks, f"Write the error with one {word} for each region.")
    terms = [evaluated(notation, part) for part in parts] if len(parts) <= 2 * MAX_INTEGRALS else []
    blocks = []
    if 0 < len(parts) <= MAX_INTEGRALS:
        lines = [
            valued(name, to_expr(partition.spec.priors[k] * partition.mass(k, low, high)), term)
            for (k, low, high, _), name, term in zip(parts, as_integrals(notation, parts), terms)
        ]
        yield Step(f"The {word}s", lines, f"Evaluate each {word}.")
        blocks = ["Add them up."] if len(parts) > 1 else []
    elif terms:
        blocks = ["Write each in terms of its class's distribution function, and add them up."]
    value = problem.error_value(CHECKED_DIGITS)
    total = _total(ERROR, terms, problem.error, value) if is_small else Formula(ERROR, "≈", value)
    yield Step("The error", [*blocks, total], "Find the error to six significant digits.")


def _from_regions(notation: LineNotation) -> Iterator[Block]:
    partition = notation.partition
    cells = range(len(partition.decision_indices))[partition.span]
    if notation.spec.costs.reject is not None:
        yield (
            "The error is the mass of each class that lies in the regions of the others. "
            "A rejection is not an error."
        )
        return
    chain: list[object] = []
    if not notation.has_costs:
        ends = [-INFINITY, INFINITY]
        if partition.discrete:
            ends = [partition.edges[cells.start], partition.edges[cells.stop]]
        chain += ["=", [1, -notation.integral(notation.function("g", "max"), *ends)]]
    if len(cells) <= 2 * MAX_INTEGRALS:
        owners = {k: owner for k in cells if (owner := partition.decision_indices[k]) is not None}
        right = [
            WeightedMass(owner, partition.edges[k], partition.edges[k + 1])
            for k, owner in owners.items()
        ]
        chain += ["=", [1, *(-term for term in as_integrals(notation, right))]]
    yield "The rule is right when a point lies in the region of its own class."
    if chain:
        yield Formula(ERROR, *chain)
    yield "The priors add up to 1, so the error is the mass of each class outside its own region."


def risk_words(notation: LineNotation) -> Cell:
    """Return the sentence that leads from the expected costs to the risk."""
    verb, j = "Add up" if notation.partition.discrete else "Integrate", notation.letter("j")
    words = f"{verb} the expected cost %s of each decision %s over its own region."
    return say(words, notation.function("r", j), j)


def risk_step(problem: Problem, notation: LineNotation) -> Iterator[Step]:
    """Yield the risk as integrals and as a number, if there are costs."""
    if not notation.has_costs:
        return
    name, value = notation.letter("R"), sympy.N(problem.risk, 10)
    parts = risk_parts(notation) if _is_small(problem, notation) else []
    blocks: list[Block] = [risk_words(notation)]
    if 0 < len(parts) <= 2 * MAX_INTEGRALS:
        terms = [evaluated(notation, part) for part in parts]
        blocks.append(Formula(name, "=", as_integrals(notation, parts)))
        blocks += ["Evaluate these as before.", _total(name, terms, problem.risk, value)]
    else:
        blocks.append(Formula(name, "≈", value))
    if len(problem.labels) <= MAX_INTEGRALS:
        blocks.append(
            "It is also the sum of prior × cost × probability over this table, which gives the "
            "probability of each decision for each class."
        )
        blocks.append(confusion_table(problem.confusion, notation))
    yield Step(
        "The risk", blocks, "Write the risk in terms of the weighted densities, and find it."
    )
