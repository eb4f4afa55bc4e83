"""Write a partition out in SymPy: its boundaries, its regions and g_max."""

from collections.abc import Hashable, Sequence
from itertools import pairwise

import sympy
from sympy import Expr, S, Symbol

from ..._exact.containers import Points, interval, union
from ..._exact.forms import piecewise
from ..._exact.quantities import Value, from_expr, guarded, sign, symbols_in, to_expr
from ..._roots.terms import X, shown
from ..costs import ZERO_ONE, Costs
from ..spec import ProblemSpec
from .envelope import Segment
from .partition import Partition

UNDEFINED = S.NaN, S.ComplexInfinity, S.Infinity, S.NegativeInfinity


def point_expr(point: Value) -> Expr:
    """Write a point out: briefly if it holds symbols, and otherwise so that it keeps its digits."""
    if not symbols_in(point):
        return to_expr(guarded(point))
    from ..._exact.cases.polishing import polished

    return polished(to_expr(point))


def boundaries_of(partition: Partition) -> Points:
    """Return the points where the decision changes."""
    return Points(*map(point_expr, partition.boundaries))


def winners_of(partition: Partition) -> tuple[Hashable, ...]:
    """Return the decision on each cell; None on a gap."""
    decisions = partition.spec.decisions
    indices = partition.decision_indices[partition.span]
    return tuple(None if index is None else decisions[index] for index in indices)


def left_keeps_end(
    left: Segment, right: Segment, partition: Partition | None = None, costs: Costs = ZERO_ONE
) -> bool:
    """Whether the point between two cells belongs to the left one."""
    if partition and partition.discrete:
        return False
    if not (left.branch and right.branch):
        return bool(left.branch)
    first, second = left.branch.decision, right.branch.decision
    if left.cause or first == second:  # the two curves are equal here
        return first < second
    if partition is not None and not partition.spec.free_symbols:
        gain = _gain(partition.spec, costs, first, second, to_expr(left.end))
        if gain.is_number and not gain.has(*UNDEFINED, sympy.Piecewise):
            side = sign(from_expr(gain))
            return side > 0 if side else first < second
    return left.branch.high is left.end


def _gain(spec: ProblemSpec, costs: Costs, first: int, second: int, point: Expr) -> Expr:
    """Return by how much one decision beats another at a point where a density jumps."""
    heights = [to_expr(q) * part.density(point) for q, part in zip(spec.priors, spec.classes)]
    infinite = [height.has(S.ComplexInfinity, S.Infinity) for height in heights]
    if sum(infinite) == 1:
        heights = [S.One if flag else S.Zero for flag in infinite]
    scores = costs.scores(len(heights))
    ours, theirs = (
        sympy.Add(*(to_expr(weight) * heights[index] for index, weight in scores[decision].items()))
        for decision in (first, second)
    )
    return ours - theirs


def _renamed(expr: Expr, x: Symbol) -> Expr:
    """Put ``x`` in for ``X``, without studying each power again as ``xreplace`` would."""
    if expr == X or not expr.has(X):
        return x if expr == X else expr
    parts = (_renamed(part, x) for part in expr.args)
    if expr.is_Mul and len(expr.free_symbols) == 1:
        return sympy.Mul(*parts, evaluate=False)
    if expr.func in (sympy.exp, sympy.Pow):
        return expr.func(*parts, evaluate=False)
    return expr.func(*parts)


def envelope_formula(
    cells: Sequence[Segment], x: Symbol, partition: Partition | None = None
) -> Expr:
    """Return the ``Piecewise`` that follows the top of an envelope."""
    branches: list[tuple[Expr, object]] = []
    for cell, after in zip(cells, [*cells[1:], None]):
        value = _renamed(shown(cell.branch.terms), x) if cell.branch else S.Zero
        if branches and branches[-1][0] == value:
            branches.pop()
        if after is None:
            branches.append((value, S.true))
        else:
            relation = sympy.Le if left_keeps_end(cell, after, partition) else sympy.Lt
            branches.append((value, relation(x, point_expr(cell.end), evaluate=False)))
    return piecewise(branches)


def closed_on_left(partition: Partition) -> list[bool]:
    """For each inner edge, whether the point itself goes to the decision on its left."""
    cells, costs = partition.envelope.cells, partition.spec.costs
    return [
        left_keeps_end(left, right, partition, costs)
        for left, right in pairwise(cells)
        if left.decision != right.decision
    ]


def interval_or_range(
    low: Expr, high: Expr, low_open: bool, high_open: bool, discrete: bool
) -> sympy.Set:
    """Return an interval, or the whole numbers from ``low`` and below ``high``."""
    if discrete and low.is_number and high.is_number:
        return sympy.Range(low, high)
    between = interval(low, high, low_open, high_open)
    return sympy.Intersection(between, S.Integers, evaluate=False) if discrete else between


def regions_of(partition: Partition) -> list[sympy.Set]:
    """Return the set on which each decision is made."""
    edges = list(map(point_expr, partition.edges))
    left = [True, *closed_on_left(partition), False]
    return [
        union(
            interval_or_range(edges[k], edges[k + 1], left[k], not left[k + 1], partition.discrete)
            for k in cells
        )
        for cells in partition.cells_of
    ]


def boundary_stem(x: Symbol) -> str:
    """Return the letters that boundaries are named by: the variable's, if they are plain."""
    return x.name if x.name.isalpha() and x.name.isascii() else "x"


def names_for(points: Sequence[Value], x: Symbol) -> dict[int, Symbol]:
    """Name the points x₁, x₂, ..., by their ``id``."""
    stem = boundary_stem(x)
    return {id(point): Symbol(f"{stem}_{k}") for k, point in enumerate(points, 1)}
