"""The comparison of two curves: their ratio, its logarithm, the roots and the signs."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cmp_to_key
from typing import Any, NamedTuple

import sympy
from sympy import Expr

from .._documents import Block, Formula, Table, abridged, say
from .._exact.forms import exponential
from .._exact.quantities import HALF, Value, compare, less, sign
from .._roots.polynomials import Linear
from .._roots.steps import Stepped
from .._roots.tables import restrict
from .._roots.terms import Exponent, shown
from .._solvers.line.envelope import Crossing
from .equations import Working, powers, working
from .lesson import Step
from .notation import valued
from .sketch import Sketch
from .statement import risk_of

MAX_TERMS = 6
MAX_ROOTS = 6


class Comparison(NamedTuple):
    """The blocks of one comparison, in the order in which they are read."""

    ratio: list[Block]
    logarithm: list[Block]
    working: Working
    roots: list[Block]
    signs: list[Block]


def comparison(crossing: Crossing, sketch: Sketch) -> Comparison:
    """Tell one crossing."""
    return Comparison(
        *_reduced(crossing, sketch),
        working(crossing.equation.rule, sketch.x, sketch),
        list(_roots(crossing, sketch)),
        list(_signs(crossing, sketch)),
    )


def comparison_steps(crossings: list[Crossing], sketch: Sketch) -> Iterator[Step]:
    """Yield several steps for a lone crossing, and one step each for several."""
    for crossing in crossings:
        ratio, logarithm, (_, reduction, outcome), roots, signs = comparison(crossing, sketch)
        a, b = (sketch.decision(piece.owner) for piece in (crossing.first, crossing.second))
        if len(crossings) > 1 or not (roots or reduction):
            task = [
                "Find where ",
                a,
                " is better than ",
                b,
                *_scope(crossing, sketch, " for "),
                ".",
            ]
            indices = (sketch.index(piece.owner) for piece in (crossing.first, crossing.second))
            title = "Compare {} with {}".format(
                *(i if i == "reject" else f"class {i}" for i in indices)
            )
            pair = {crossing.first.owner, crossing.second.owner}
            twins = [
                other for other in crossings if {other.first.owner, other.second.owner} == pair
            ]
            place = next(k for k, other in enumerate(twins, 1) if other is crossing)
            title += f", stretch {place} of {len(twins)}" * (len(twins) > 1)
            yield Step(title, [*ratio, *logarithm, *reduction, *outcome, *roots, *signs], task)
            continue
        if len(sketch.spec.decisions) > 3:
            ratio = ["Compare the classes in pairs. One pair is worked in full here.", *ratio]
        task = say("Write the condition for preferring %s to %s, and simplify it.", a, b)
        yield Step("The ratio" if logarithm else "The difference", ratio, task)
        if logarithm:
            yield Step("Its logarithm", logarithm, "Take the logarithm, and collect the terms.")
        task = say("Name the type of the equation and solve it. Say which roots are boundaries.")
        yield Step("The roots", [*reduction, *outcome, *roots], task)
        yield Step("The signs", signs, "Make a table of signs.")


def log_terms(ratio: Exponent, sketch: Sketch) -> list[Expr]:
    """Return the terms of a log ratio, with the constant last."""
    *rising, constant = powers(ratio.polynomial, sketch.x, sketch)
    return [
        *rising,
        *(sketch.value(c) * sketch.written(f) for f, c in ratio.features.items()),
        constant,
    ]


def _scope(crossing: Crossing, sketch: Sketch, word: str) -> list[Any]:
    whole = type(crossing.low) is float is type(crossing.high)
    return [] if whole else [word, sketch.stretch(crossing.low, crossing.high)]


def _sides(crossing: Crossing, sketch: Sketch) -> tuple[Expr, Expr]:
    """Return what speaks for the first decision and what for the second, in the names of the densities."""
    first, second = crossing.first.owner, crossing.second.owner
    if not sketch.has_costs:
        return sketch.g(first), sketch.g(second)
    gains = [
        (b - a).as_independent(sketch.x, as_Add=False)
        for a, b in zip(risk_of(sketch, first), risk_of(sketch, second))
    ]
    spec = sketch.partition.spec
    sides = [sign(spec.cost(i, second) - spec.cost(i, first)) for i in range(len(gains))]
    ours, theirs = (
        sympy.Add(*(side * c * g for (c, g), s in zip(gains, sides) if s == side))
        for side in (1, -1)
    )
    return ours, theirs


def _reduced(crossing: Crossing, sketch: Sketch) -> tuple[list[Block], list[Block]]:
    (terms, ratio, _), h = crossing.equation, sketch.function("h")
    ours, theirs = _sides(crossing, sketch)
    a, b = (sketch.decision(piece.owner) for piece in (crossing.first, crossing.second))
    scope = _scope(crossing, sketch, "For ")
    opening = [
        *scope,
        ", we" if scope else "We",
        say(" prefer %s to %s where %s > %s.", a, b, ours, theirs),
    ]
    if len(terms) > MAX_TERMS:
        return [[*opening, " Their difference ", h, f" is a sum of {len(terms)} terms."]], []
    summands = [sketch.written(shown([term])) for term in terms]
    if ratio is None:
        aim = say("The boundaries solve %s = 0, from which any positive factor may be dropped.", h)
        return [opening, Formula(h, "=", [ours, -theirs], "=", summands), aim], []
    logs = log_terms(ratio, sketch)
    constant, rest = sympy.Add(*logs).as_independent(sketch.x, as_Add=True)
    front = sympy.Add(*(term for term in sympy.Add.make_args(constant) if term.has(sympy.log)))
    value = exponential(front) * exponential(rest + constant - front)
    kernels = {
        id(term.kernel) for piece in (crossing.first, crossing.second) for term in piece.terms
    }
    most = max(len(crossing.first.terms), len(crossing.second.terms))
    if len(kernels) == 2 and most <= 1 + sketch.has_costs:
        quotient = ours / theirs
        blocks = [[*opening, " Divide one side by the other."], Formula(quotient, "=", value)]
    else:
        quotient = sketch.function("L")
        blocks = [
            [*opening, " Subtract."],
            Formula([ours, -theirs], "=", summands),
            "Divide the positive term by the other.",
            Formula(quotient, "=", value),
        ]
    words = [
        "The ratio exceeds 1 where its logarithm is positive, so the boundaries solve ",
        h,
        " = 0.",
    ]
    if not value.has(sketch.x):
        return [*blocks, ["Call its logarithm ", h, "."]], []
    return blocks, [words, Formula(h, "=", sympy.log(quotient, evaluate=False), "=", logs)]


def _roots(crossing: Crossing, sketch: Sketch) -> Iterator[Block]:
    points = () if isinstance(crossing.equation.rule, Stepped) else crossing.equation.rule.points
    for root in points[:MAX_ROOTS]:
        root, reason = _fate(root, crossing, sketch)
        exact = sketch.exact(root)
        if sketch.partition.discrete and isinstance(rule := crossing.equation.rule, Linear):
            exact = -sketch.value(rule.offset) / sketch.value(
                rule.slope
            )  # with the logarithms joined
        yield valued(sketch.name(root), exact, where=reason and ["(dropped: ", *reason, ")"])
    if len(points) > MAX_ROOTS:
        yield f"There are {len(points) - MAX_ROOTS} more."
    if points and sketch.partition.discrete:
        words = "%s is a whole number, so a new winner starts at the first one beyond a root."
        yield say(f"{words} A tie goes to the earlier class.", sketch.x)
        firsts = restrict(crossing.table, crossing.low, crossing.high).points
        yield from (
            valued(sketch.name(k), sketch.exact(k)) for k in firsts if not sketch.is_simple(k)
        )


def _fate(root: Value, crossing: Crossing, sketch: Sketch) -> tuple[Value, list[Any] | None]:
    """Return a root, as the partition holds it if it is a boundary, and else the reason why it is none."""
    partition, shift = sketch.partition, HALF if sketch.partition.discrete else 0
    if sketch.symbolic if shift else id(root) in sketch.names:
        return root, None
    low, high = (
        end - shift if shift and type(end) is not float else end
        for end in (crossing.low, crossing.high)
    )
    if not (less(low, root) and less(root, high)):
        return root, ["outside ", sketch.stretch(crossing.low, crossing.high)]
    if shift or sketch.symbolic:
        return root, None if shift else ["a third decision is as good there"]
    key = cmp_to_key(compare)
    cell = bisect_left(partition.edges, key(root), key=key)
    if compare(partition.edges[cell], root) == 0:
        return partition.edges[cell], None
    return root, [sketch.decision(partition.owners[cell - 1]), " is better than both there"]


def _signs(crossing: Crossing, sketch: Sketch) -> Iterator[Block]:
    points, signs = restrict(crossing.table, crossing.low, crossing.high)
    ends = [crossing.low, *points, crossing.high]

    def column(k: int) -> list[Any]:
        better = crossing.first if signs[k] >= 0 else crossing.second
        mark = ("= 0", "≥ 0" if sketch.partition.discrete else "> 0", "< 0")[signs[k]]
        return [sketch.stretch(ends[k], ends[k + 1]), mark, sketch.decision(better.owner)]

    columns = [["where", sketch.function("h"), "better"], *abridged(len(signs), column)]
    header, *rows = zip(*columns) if len(signs) <= 5 else columns
    yield Table(header, rows)
