"""A mean that has no closed form, as a number: from the formula, or by solving at each node."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import sympy
from sympy import Expr, Symbol

from ..._arrays.compiler import ArrayFunction
from ..._exact.cancellation_safe import CancellationSafe
from ..._exact.computed import NumericConstant
from ..._exact.prints_as import unguarded
from ..._numerics import arb, bits_for, has_bits, precision, precisions
from ..._numerics.arithmetic import DOUBLE_DOUBLES, DOUBLES, Arithmetic, Balls
from ..._numerics.progress import Progress
from ..._roots.terms import X
from ..._solvers.solve import solve
from ..._solvers.space.methods.method import settled_digits
from ...errors import InvalidInput, TooFewDigits, Undecided
from ..coincidences import coincidences
from ..criteria import Criterion
from .draws import Draws
from .formulas import with_logarithms_undone
from .quadrature import DrawnSymbol, NestedMean
from .solving import mean_by_solving

# The digits that take up to about a minute, by the number of symbols that have no closed form.
FORMULA_DIGITS = {1: 250, 2: 50, 3: 10}
SOLVED_DIGITS = {1: 100, 2: 10, 3: 4}
IN_DOUBLES_FROM = 3  # symbols; their millions of nodes are too many for balls
GUARD_BITS = 16
NARROW_BITS = 100  # the error may matter only in so small a share of a wide law, beside its end
UNDERFLOW = 1e-280  # what doubles may have lost
CANCELLED_BITS = 6  # of the absolute accuracy of a formula that has differences of probabilities


class PendingMean(NamedTuple):
    """The mean of a formula in some drawn symbols; if there is none, of the criterion itself."""

    draws: Draws
    symbols: Sequence[Symbol]
    criterion: Criterion
    formula: Expr | None

    @property
    def most_digits(self) -> int:
        """What is within reach."""
        return (SOLVED_DIGITS if self.formula is None else FORMULA_DIGITS)[len(self.symbols)]

    @property
    def fingerprint(self) -> str:
        """A short text that is equal for two means only if they are."""
        spec, laws = self.draws.spec, self.draws.laws
        drawn = {symbol: law.fingerprint for symbol, law in laws.items()}
        return spec.fingerprint(drawn, self.criterion)


def as_number(mean: PendingMean) -> Expr:
    """Return an atom that ``N`` evaluates. What has no digits is refused now."""
    draws = mean.draws
    if len(mean.symbols) > max(FORMULA_DIGITS):
        raise InvalidInput(
            f"at most {max(FORMULA_DIGITS)} symbols can be averaged numerically, not "
            f"{len(mean.symbols)}; give values to some with Problem.subs"
        )
    typical: dict[Symbol, Expr] = {}
    for symbol, law in draws.laws.items():
        inside = draws.pieces(symbol)[0].inner_point.xreplace(typical)
        typical[symbol] = sympy.floor(inside) if law.discrete else inside
    if mean.formula is None:
        try:
            mean.criterion.digits(solve(draws.spec.subs(typical)), 1)
        except Undecided as failure:
            raise Undecided(
                f"average needs digits of the {mean.criterion}, and these classes have only "
                "estimates; take the mean of sb.sweep over a sample of the law"
            ) from failure
    return NumericConstant("Average", mean.fingerprint, partial(_enclose, mean))


def _enclose(mean: PendingMean, bits: int) -> arb:
    if bits > bits_for(mean.most_digits):
        raise TooFewDigits(f"this mean has {mean.most_digits} digits at most", mean.most_digits)
    levels = _levels(mean)
    attempts = list(_attempts(mean, levels, bits))
    with Progress("average") as bar:
        for arithmetic, depth in attempts:
            nested = NestedMean(levels, arithmetic, bits, depth, bar)
            with precision(arithmetic.bits):
                if (arithmetic, depth) != attempts[-1] and not nested.finds_all_mass():
                    continue
                ball = _attempt(mean, nested)
            if has_bits(ball, bits):
                return ball
    digits = settled_digits(ball, mean.most_digits)
    raise TooFewDigits(f"only {digits} digits of this mean settle; use sb.sweep", digits)


def _attempts(
    mean: PendingMean, levels: list[DrawnSymbol], bits: int
) -> Iterator[tuple[Arithmetic, int]]:
    """Yield the arithmetics to try, each with how near its nodes come to an end, in bits.

    A density that is infinite at an end, or a tiny mean that lies there, needs more depth.
    """
    depth = bits + GUARD_BITS
    if mean.formula is not None and len(levels) >= IN_DOUBLES_FROM:
        yield DOUBLES, 2 * depth
        return
    if mean.formula is not None and len(levels) > 1 and bits + CANCELLED_BITS < DOUBLE_DOUBLES.bits:
        parts = [mean.formula, *(piece.density for level in levels for piece in level.pieces)]
        if all(ArrayFunction(unguarded(part), [X, *mean.symbols]).is_elementary for part in parts):
            yield DOUBLE_DOUBLES, DOUBLE_DOUBLES.bits
    first = depth + NARROW_BITS if len(levels) == 1 else depth
    for deeper in precisions(first, 8 * first if len(levels) == 1 else 4 * first, growth=4):
        yield Balls(bits + deeper + GUARD_BITS), deeper


def _attempt(mean: PendingMean, nested: NestedMean) -> arb:
    formula, arithmetic = mean.formula, nested.arithmetic
    if formula is None:
        return mean_by_solving(mean.draws.spec, mean.criterion, nested)
    ball = nested.ball(lambda columns: nested.evaluate(formula, columns, len(columns[0])))
    if arithmetic.in_balls:
        return ball
    may_cancel = formula.has(CancellationSafe, sympy.Piecewise)
    return ball + arb(0, arb(2) ** (CANCELLED_BITS - arithmetic.bits) if may_cancel else UNDERFLOW)


def _levels(mean: PendingMean) -> list[DrawnSymbol]:
    """Give each corner to the innermost of its symbols; at that one's ends it is the others'."""
    draws, levels = mean.draws, list[DrawnSymbol]()
    gaps = coincidences(draws.spec.classes) if mean.formula is None else _corners_in(mean.formula)
    for symbol in reversed(mean.symbols):
        own, gaps = sympy.sift(gaps, lambda gap, s=symbol: gap.has(s), binary=True)
        pieces = draws.pieces(symbol)
        ends = {piece.points[k] for piece in pieces for k in (0, -1)}
        gaps += [gap.subs(symbol, end) for gap in own for end in ends if not end.is_infinite]
        corners = dict.fromkeys(root for gap in own for root in _roots(gap, symbol))
        levels.insert(0, DrawnSymbol(symbol, pieces, draws.laws[symbol].discrete, list(corners)))
    return levels


def _corners_in(formula: Expr) -> list[Expr]:
    """Return expressions that are 0 where a formula passes from one case to another."""
    relations = with_logarithms_undone(formula).atoms(sympy.Rel)
    found = [relation.lhs - relation.rhs for relation in relations]
    found += [size.args[0] for size in formula.atoms(sympy.Abs)]
    for choice in formula.atoms(sympy.Min, sympy.Max):
        found += [first - second for first in choice.args for second in choice.args]
    return [unguarded(gap) for gap in found if gap.free_symbols]


def _roots(gap: Expr, symbol: Symbol) -> Iterable[Expr]:
    """Return the roots of a linear or quadratic numerator. Any other is left to bisection."""
    top = sympy.fraction(sympy.together(gap))[0]
    if not top.is_polynomial(symbol) or not 0 < sympy.degree(top, symbol) <= 2:
        return []
    return [root for root in sympy.roots(top, symbol) if not root.has(sympy.I)]
