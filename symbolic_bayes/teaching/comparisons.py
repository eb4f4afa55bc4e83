"""The comparison of two curves: their ratio, its logarithm, the roots and the signs."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cmp_to_key
from typing import NamedTuple

import sympy
from sympy import Expr

from .._documents import Block, Cell, Formula, Table, abridged, say
from .._exact.forms import exponential
from .._exact.quantities import HALF, Value, compare, less, sign, to_expr
from .._exact.tidying import degree_bound, tidy
from .._roots.polynomials import ConstantSign, Linear
from .._roots.steps import Stepped
from .._roots.tables import restrict
from .._roots.terms import Exponent, X, shown
from .._solvers.line.envelope import Crossing
from .equations import Working, powers, working
from .lesson import Step
from .line_notation import LineNotation
from .notation import upright, valued

MAX_TERMS = 6
MAX_ROOTS = 6


class PairComparison(NamedTuple):
    """The blocks of one comparison, in the order in which they are read."""

    ratio: list[Block]
    logarithm: list[Block]
    working: Working
    roots: list[Block]
    signs: list[Block]


def comparison(crossing: Crossing, notation: LineNotation) -> PairComparison:
    """Tell one crossing."""
    rule, is_linear = crossing.equation.rule, _is_linear(crossing, notation)
    if isinstance(rule, ConstantSign) and crossing.equation.ratio is not None:
        ratio, _ = _as_ratio(crossing, notation)
        verdict = Working("constant", [], [_verdict(crossing, notation)])
        return PairComparison(ratio, [], verdict, [], [])
    logarithm: list[Block]
    if is_linear or crossing.equation.ratio is None or len(crossing.equation.terms) > MAX_TERMS:
        ratio, logarithm = _as_difference(crossing, notation, is_linear), []
    else:
        ratio, logarithm = _as_ratio(crossing, notation)
    if is_linear:
        outcome = ", so it has one root." if rule.points else ", and keeps its sign here."
        steps = Working("linear", [], [["This is linear in ", notation.x, outcome]])
    else:
        steps = working(rule, notation.x, notation)
    roots = list(_roots(crossing, notation))
    return PairComparison(ratio, logarithm, steps, roots, list(_signs(crossing, notation)))


def comparison_steps(crossings: list[Crossing], notation: LineNotation) -> Iterator[Step]:
    """Yield several steps for a lone crossing, and one step each for several."""
    for crossing in crossings:
        ratio, logarithm, (_, reduction, outcome), roots, signs = comparison(crossing, notation)
        a, b = (
            notation.decision(crossing.first.decision),
            notation.decision(crossing.second.decision),
        )
        if len(crossings) > 1 or not (roots or reduction):
            scope = _scope(crossing, notation, " for ")
            task = say("Find where %s is better than %s%s.", a, b, scope)
            blocks = [*ratio, *logarithm, *reduction, *outcome, *roots, *signs]
            yield Step(_title(crossing, crossings, notation), blocks, task)
            continue
        if len(notation.spec.decisions) > 3:
            ratio = ["Compare the classes in pairs. One pair is worked in full here.", *ratio]
        task = say("Write the condition for preferring %s to %s, and simplify it.", a, b)
        yield Step("The ratio" if logarithm else "The difference", ratio, task)
        if logarithm:
            yield Step("Its logarithm", logarithm, "Take the logarithm, and collect the terms.")
        task = say("Name the type of the equation and solve it. Say which roots are boundaries.")
        yield Step("The roots", [*reduction, *outcome, *roots], task)
        yield Step("The signs", signs, "Make a table of signs.")


def _title(crossing: Crossing, crossings: list[Crossing], notation: LineNotation) -> str:
    first, second = crossing.first.decision, crossing.second.decision
    title = f"Compare {notation.heading(first)} with {notation.heading(second)}"
    twins = [c for c in crossings if {c.first.decision, c.second.decision} == {first, second}]
    number = next(k for k, other in enumerate(twins, 1) if other is crossing)
    return f"{title}, interval {number} of {len(twins)}" if len(twins) > 1 else title


def _named(usual: str, crossing: Crossing, notation: LineNotation) -> Expr:
    """Return a function of one comparison: h(x), with the pair's subscripts if there are others."""
    first, second = map(notation.subscript, (crossing.first.decision, crossing.second.decision))
    pair = f"{first},{second}"
    return notation.function(usual, pair if len(notation.spec.decisions) > 2 else None)


def log_terms(ratio: Exponent, notation: LineNotation) -> list[Expr]:
    """Return the terms of a log ratio, with the constant last."""
    *rising, constant = powers(ratio.polynomial, notation.x, notation)
    return [
        *rising,
        *(notation.value(c) * notation.written(f) for f, c in ratio.basis_functions.items()),
        constant,
    ]


def _scope(crossing: Crossing, notation: LineNotation, word: str) -> list[Cell]:
    whole = type(crossing.low) is float is type(crossing.high)
    return [] if whole else [word, notation.interval(crossing.low, crossing.high)]


def _weights(crossing: Crossing, notation: LineNotation) -> tuple[dict[int, Expr], dict[int, Expr]]:
    """Return the weight of each class that speaks for the first decision, and for the second."""
    first, second = crossing.first.decision, crossing.second.decision
    if not notation.has_costs:
        return {first: sympy.S.One}, {second: sympy.S.One}
    count, ours, theirs = len(notation.spec.labels), {}, {}
    for index in range(count):
        costs = notation.partition.spec.costs.row(index, count)
        saving = costs[second] - costs[first]
        if (side := sign(saving)) > 0:
            ours[index] = notation.written(to_expr(saving))
        elif side < 0:
            theirs[index] = notation.written(-to_expr(saving))
    return ours, theirs


def _opening(crossing: Crossing, notation: LineNotation) -> tuple[list[Cell], Expr, Expr]:
    """Return the sentence that compares two decisions, and the two sides of its inequality."""
    ours, theirs = (
        sympy.Add(*(weight * notation.g(index) for index, weight in side.items()))
        for side in _weights(crossing, notation)
    )
    first, second = crossing.first.decision, crossing.second.decision
    scope = _scope(crossing, notation, "For ")
    words: list[Cell] = [*scope, ", we" if scope else "We"]
    words += say(" prefer %s to %s where ", notation.decision(first), notation.decision(second))
    if notation.has_costs:
        costs = (notation.function("r", notation.subscript(index)) for index in (first, second))
        words += say("%s < %s, that is, where ", *costs)
    return [*words, ours, " > ", theirs, "."], ours, theirs


def _summands(crossing: Crossing, notation: LineNotation) -> list[Expr]:
    """Return the terms of the difference of the two sides."""
    first, second = crossing.first, crossing.second
    if notation.has_costs or len(first.terms) + len(second.terms) != len(crossing.equation.terms):
        return [notation.written(shown([term])) for term in crossing.equation.terms]
    negated = (-term for term in notation.summands(second.decision, second.terms))
    return [*notation.summands(first.decision, first.terms), *negated]


def _is_linear(crossing: Crossing, notation: LineNotation) -> bool:
    """Whether the curves are straight lines of different slopes, which need no logarithm."""
    terms = crossing.equation.terms
    if len(terms) > MAX_TERMS:
        return False
    difference = shown(terms)
    # The bound comes first, as SymPy finds a degree by multiplying out.
    is_at_most_linear = difference.is_polynomial(X) and degree_bound(difference, X) <= 1
    return bool(is_at_most_linear and sympy.degree(difference, X) == 1)


def _as_difference(crossing: Crossing, notation: LineNotation, is_linear: bool) -> list[Block]:
    opening, ours, theirs = _opening(crossing, notation)
    terms, h = crossing.equation.terms, _named("h", crossing, notation)
    if len(terms) > MAX_TERMS:
        return [[*opening, " Their difference ", h, f" is a sum of {len(terms)} terms."]]
    if is_linear:
        slope, offset = sympy.Poly(shown(terms), X).all_coeffs()
        summands = [notation.written(tidy(slope) * X), notation.written(tidy(offset))]
    else:
        summands = _summands(crossing, notation)
    aim = say("The boundaries solve %s = 0.", h)
    return [[*opening, " Subtract."], Formula(h, "=", [ours, -theirs], "=", summands), aim]


def _unexpanded(crossing: Crossing, notation: LineNotation) -> tuple[Expr, list[Expr]] | None:
    """Return a ratio such as that of two normals as a factor and two squares in its exponent."""
    sides, branches = _weights(crossing, notation), []
    for side in sides:
        if len(side) != 1:
            return None
        ((index, weight),) = side.items()
        if len(terms := notation.partition.weighted[index]) != 1:
            return None
        factors = sympy.Mul.make_args(weight * notation.summands(index, terms)[0])
        exponents = [factor.args[0] for factor in factors if isinstance(factor, sympy.exp)]
        rest = sympy.Mul(*(factor for factor in factors if not isinstance(factor, sympy.exp)))
        branches.append((rest, sympy.Add(*exponents)))
    (our_factor, ours), (their_factor, theirs) = branches
    powers_of_sums = (power for power in (ours - theirs).atoms(sympy.Pow) if power.base.is_Add)
    if not any(power.exp == 2 and power.has(notation.x) for power in powers_of_sums):
        return None
    return our_factor / their_factor, [-theirs, ours]


def _as_ratio(crossing: Crossing, notation: LineNotation) -> tuple[list[Block], list[Block]]:
    """Return the blocks of the ratio of the two sides, and those of its logarithm."""
    opening, ours, theirs = _opening(crossing, notation)
    assert crossing.equation.ratio is not None
    logs = log_terms(crossing.equation.ratio, notation)
    constant, rest = sympy.Add(*logs).as_independent(notation.x, as_Add=True)
    front = sympy.Add(*(term for term in sympy.Add.make_args(constant) if term.has(sympy.log)))
    value = exponential(front) * exponential(rest + constant - front)
    branches = crossing.first, crossing.second
    kernels = {id(term.kernel) for branch in branches for term in branch.terms}
    most = 2 if notation.has_costs else 1  # terms of a side
    middle: list[object] = []
    if len(kernels) == 2 and all(len(branch.terms) <= most for branch in branches):
        quotient = ours / theirs
        if value.has(notation.x) and (parts := _unexpanded(crossing, notation)):
            factor, squares = parts
            value = factor * sympy.exp(sympy.Add(*squares), evaluate=False)
            is_reciprocal = sympy.numer(factor) == 1
            logarithm_of_factor = -sympy.log(1 / factor) if is_reciprocal else sympy.log(factor)
            middle = ["=", [*squares, logarithm_of_factor]]
        blocks = [[*opening, " Divide one side by the other."], Formula(quotient, "=", value)]
    else:
        quotient = _named("L", crossing, notation)
        blocks = [
            [*opening, " Subtract."],
            Formula([ours, -theirs], "=", _summands(crossing, notation)),
            say("Divide the positive term by the other, and call the ratio %s.", quotient),
            Formula(quotient, "=", value),
        ]
    h = _named("h", crossing, notation)
    words = (
        "The ratio exceeds 1 where its logarithm %s is positive, so the boundaries solve %s = 0."
    )
    logarithm = Formula(h, "=", sympy.log(quotient, evaluate=False), *middle, "=", logs)
    return blocks, [say(words, h, h), logarithm]


def _verdict(crossing: Crossing, notation: LineNotation) -> Block:
    """Say who wins where the ratio is a constant."""
    side = crossing.table.signs[0]
    better = notation.decision((crossing.first if side >= 0 else crossing.second).decision)
    if not side:
        return say("The two are equal throughout, and a tie goes to the earlier, %s.", better)
    size = "greater than 1" if side > 0 else "less than 1"
    return say(f"This is constant and {size}, so %s is better throughout.", better)


def _roots(crossing: Crossing, notation: LineNotation) -> Iterator[Block]:
    points = () if isinstance(crossing.equation.rule, Stepped) else crossing.equation.rule.points
    for root in points[:MAX_ROOTS]:
        root, reason = _kept_or_dropped(root, crossing, notation)
        exact = notation.exact(root)
        if notation.partition.discrete and isinstance(rule := crossing.equation.rule, Linear):
            exact = upright(-notation.value(rule.offset) / notation.value(rule.slope))
        yield valued(notation.name(root), exact, where=reason and ["(dropped: ", *reason, ")"])
    if len(points) > MAX_ROOTS:
        yield f"There are {len(points) - MAX_ROOTS} more."
    if points and notation.partition.discrete:
        words = "%s is a whole number, so a new winner starts at the first one beyond a root."
        yield say(f"{words} A tie goes to the earlier class.", notation.x)
        firsts = restrict(crossing.table, crossing.low, crossing.high).points
        yield from (
            valued(notation.name(k), notation.exact(k)) for k in firsts if not notation.is_simple(k)
        )


def _kept_or_dropped(
    root: Value, crossing: Crossing, notation: LineNotation
) -> tuple[Value, list[Cell] | None]:
    """Return a root, as the partition holds it if it is a boundary, and else why it is none."""
    partition = notation.partition
    shift = HALF if partition.discrete else 0
    is_kept = notation.symbolic if partition.discrete else id(root) in notation.names
    if is_kept:
        return root, None
    low, high = (
        end - shift if shift and type(end) is not float else end
        for end in (crossing.low, crossing.high)
    )
    if not (less(low, root) and less(root, high)):
        return root, ["outside ", notation.interval(crossing.low, crossing.high)]
    if shift or notation.symbolic:
        return root, None if shift else ["a third decision is as good there"]
    key = cmp_to_key(compare)
    cell = bisect_left(partition.edges, key(root), key=key)
    if compare(partition.edges[cell], root) == 0:
        return partition.edges[cell], None
    return root, [
        notation.decision(partition.decision_indices[cell - 1]),
        " is better than both there",
    ]


def _signs(crossing: Crossing, notation: LineNotation) -> Iterator[Block]:
    points, signs = restrict(crossing.table, crossing.low, crossing.high)
    ends = [crossing.low, *points, crossing.high]

    def column(k: int) -> list[Cell]:
        better = crossing.first if signs[k] >= 0 else crossing.second
        mark = ("= 0", "≥ 0" if notation.partition.discrete else "> 0", "< 0")[signs[k]]
        return [notation.interval(ends[k], ends[k + 1]), mark, notation.decision(better.decision)]

    table = Table(
        ["where", _named("h", crossing, notation), "better"], abridged(len(signs), column)
    )
    yield table.transposed() if len(signs) <= 5 else table
