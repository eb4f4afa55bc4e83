"""The mean of an error that has no formula, or one with steps: solve the problem at each node.

On the line, the error is smooth for as long as the rule keeps its shape. Changes of shape between
nodes are located by bisection, and the integral is cut there.
"""

import math
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise

import numpy as np
from sympy import Symbol

from ..._exact.quantities import BASE_BITS, compare, to_double, to_expr
from ..._numerics import arb, ball_function, enclose, precision, to_fraction
from ..._roots.terms import X
from ..._solvers.line.solution import LineSolution
from ..._solvers.solution import Solution
from ..._solvers.solve import solve
from ..._solvers.spec import ProblemSpec
from ..._solvers.statistic import on_line_if_possible
from ...errors import TooFewDigits
from ..criteria import Criterion
from .quadrature import Columns, DrawnSymbol, NestedMean

SEARCH_BITS = 6  # of the first pass, which only looks for corners
MAX_CORNERS = 1000
LOST_DIGITS = 2  # from the values at the nodes to their mean
CORNER_BITS = 10  # by which the cost of misplacing one corner lies below the tolerance
SAME_CORNER = 64  # times that cost; two that are found so near each other are one


class _Solver:
    """The criterion as a function of the drawn symbols. It notes the shape of each rule."""

    def __init__(
        self, spec: ProblemSpec, criterion: Criterion, symbols: Sequence[Symbol], bits: int
    ) -> None:
        self.spec, self.criterion, self.symbols = spec, criterion, symbols
        self.digits = math.ceil(bits * math.log10(2))
        self.shapes: list[tuple[arb, Hashable]] = []  # if there is just one symbol
        self.values: list[tuple[arb, arb]] = []

    def solution(self, *point: arb) -> Solution:
        """Return the solution at a point."""
        values = {symbol: to_expr(to_fraction(x)) for symbol, x in zip(self.symbols, point)}
        with precision(BASE_BITS):
            return solve(self.spec.subs(values))

    def __call__(self, columns: Columns) -> np.ndarray:
        found = []
        for point in zip(*columns):
            solution = self.solution(*point)
            try:
                # ``enclose`` would write a value such as Phi(-1e20) out as a fraction.
                found.append(arb(self.criterion.digits(solution, self.digits)))
            except TooFewDigits as shortfall:
                raise TooFewDigits(str(shortfall), shortfall.digits - LOST_DIGITS) from None
            if len(point) == 1:
                self.shapes.append((point[0].mid(), _shape(solution)))
                self.values.append((point[0].mid(), found[-1].mid()))
        return np.array(found, object)


def _shape(solution: Solution) -> Hashable:
    """Return the winners, and where the boundaries lie among the ends of the densities' pieces."""
    if not isinstance(solution, LineSolution):
        return None
    partition = solution.partition
    kernels = [kernel for terms in partition.weighted for _, kernel in terms]
    ends = [end for kernel in kernels for end in (kernel.low, kernel.high)]
    with precision(BASE_BITS):
        if partition.discrete:
            return tuple(partition.decision_indices), tuple(map(to_double, partition.edges))
        slots = [compare(edge, end) for edge in partition.edges[1:-1] for end in ends]
    return tuple(partition.decision_indices), tuple(slots)


def mean_by_solving(spec: ProblemSpec, criterion: Criterion, nested: NestedMean) -> arb:
    """Return the mean. The corners that are found are added to the level of ``nested``."""
    level, *others = nested.levels
    spec = on_line_if_possible(spec)
    solver = _Solver(spec, criterion, [one.symbol for one in nested.levels], nested.bits)
    if others or level.discrete or solve(spec).line is None:  # no shapes to follow
        return nested.ball(solver)
    # The least risk is continuous. The error of a rule with costs may jump.
    misplacing = _cost_of_misplacing(
        level, criterion is Criterion.ERROR and not spec.costs.is_plain
    )
    rough_bits: int | None = SEARCH_BITS
    while True:
        solver.shapes.clear()
        ball = nested.ball(solver, rough_bits)
        tolerance = abs(ball.mid()) * arb(2) ** -(nested.bits + CORNER_BITS)
        if rough_bits is not None:
            level.corners.extend(to_expr(to_fraction(x)) for x in _where_it_dies(solver, tolerance))
        known = list(map(enclose, level.corners))
        count = len(known)
        for corner in _changes(solver, lambda *ends, t=tolerance: bool(misplacing(*ends) > t)):
            if all(misplacing(corner, other) > SAME_CORNER * tolerance for other in known):
                known.append(corner)
                level.corners.append(to_expr(to_fraction(corner)))
            if len(known) > MAX_CORNERS:
                raise TooFewDigits(
                    f"the rule changes its form more than {MAX_CORNERS} times within this law; "
                    "take the mean of sb.sweep over a sample of it"
                )
        if len(known) == count and rough_bits is None:
            return ball
        rough_bits = None


def _cost_of_misplacing(level: DrawnSymbol, may_jump: bool) -> Callable[[arb, arb], arb]:
    """Return about how far the mean moves if a corner at one point is put at another."""
    pieces = [
        (ball_function(piece.density, [X]), enclose(piece.points[0]), enclose(piece.points[-1]))
        for piece in level.pieces
    ]

    def cost(first: arb, second: arb) -> arb:
        width, ends = abs(second - first), (first, second)
        densities = (density(x) for density, low, high in pieces for x in ends if low < x < high)
        mass = width * sum(densities)
        if may_jump or width.is_zero():
            return mass
        return mass * mass.max(width / (abs(first) + abs(second)))

    return cost


def _where_it_dies(solver: _Solver, negligible: arb) -> Iterator[arb]:
    """Yield the nodes past which the criterion is negligible, as a law may be far wider than it."""
    for (left, before), (right, after) in pairwise(sorted(solver.values)):
        if (before < negligible) != (after < negligible) and min(before, after) > 0:
            yield left if before < negligible else right


def _changes(solver: _Solver, matters: Callable[[arb, arb], bool]) -> Iterator[arb]:
    """Yield the points between the latest nodes at which the shape changes."""
    nodes = sorted(solver.shapes, key=lambda node: node[0])
    pending = [(left, right) for left, right in pairwise(nodes) if left[1] != right[1]]
    pending = [(left, right) for left, right in pending if matters(left[0], right[0])]
    while pending:
        left, right = pending.pop()
        point = ((left[0] + right[0]) / 2).mid()
        if not matters(left[0], right[0]) or not left[0] < point < right[0]:
            yield point
            continue
        middle = point, _shape(solver.solution(point))
        pending += [half for half in ((left, middle), (middle, right)) if half[0][1] != half[1][1]]
